/* A node's two connections to its cluster's Redis: one runs batches through the script, one at a
 * time, and the other hears messages. If either breaks, both are of no more use. */
#ifndef OCL_STATE_CLUSTER_CONNECTION_H
#define OCL_STATE_CLUSTER_CONNECTION_H

#include "engine/state/cluster/cluster.h"

struct connection;

/* Each may run a batch or hang up. */
struct connection_hooks {
    /* Redis has the script, and no message from now on is missed. */
    void (*on_open)(void *context);
    void (*on_replied)(void *context, const redisReply *replies);
    void (*on_message)(void *context, struct str message);
    /* Also for a batch that failed. The owner must hang up. */
    void (*on_broken)(void *context, const char *why);
    void *context;
};

/* Borrows the setup. NULL if its URL will not do. */
struct connection *connection_new(const struct cluster_setup *setup,
                                  const struct connection_hooks *hooks, struct error *error);
/* Accepts NULL. */
void connection_free(struct connection *connection);

/* Without its password. */
struct str connection_url(const struct connection *connection);

/* Borrows the member's id until it hangs up. */
void connection_dial(struct connection *connection, struct str member);
void connection_hang_up(struct connection *connection);

/* Unless replica_wait_ms is 0, the replies are held until a replica has what the batch wrote. */
void connection_run(struct connection *connection, const struct batch *batch,
                    int64_t replica_wait_ms);

#endif
