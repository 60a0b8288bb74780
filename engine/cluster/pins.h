/* The nodes of pinned agents, for the operator. Each is done by the next gateway_sync(). */
#ifndef OCL_CLUSTER_PINS_H
#define OCL_CLUSTER_PINS_H

#include "engine/gateway/gateway.h"

/* Writes them as items of a JSON array. */
void pins_put_list(struct gateway *gateway, struct buf *json);

/* *count becomes 1 if the node is running, and so has the agent now. */
MUST_USE bool pins_move(struct gateway *gateway, struct str agent, struct str node, size_t *count,
                        struct error *error);

#endif
