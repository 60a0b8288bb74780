/* The nodes of pinned agents, for the operator. Each is done by the next runtime_sync(). */
#ifndef OCL_GATEWAY_DISPATCH_PINS_H
#define OCL_GATEWAY_DISPATCH_PINS_H

#include "engine/gateway/runtime/runtime.h"

/* Writes them as items of a JSON array. */
void pins_put_list(struct runtime *runtime, struct buf *json);

/* *count becomes 1 if the node is running, and so has the agent now. */
MUST_USE bool pins_move(struct runtime *runtime, struct str agent, struct str node, size_t *count,
                        struct error *error);

#endif
