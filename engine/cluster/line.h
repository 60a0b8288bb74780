/* A node's two connections to its cluster's Redis: one runs batches through the script, one at a
 * time, and the other hears messages. If either breaks, both are of no more use. */
#ifndef OCL_CLUSTER_LINE_H
#define OCL_CLUSTER_LINE_H

#include "engine/cluster/cluster.h"

struct line;

/* Each may run a batch or hang up. */
struct line_hooks {
    /* Redis has the script, and no message from now on is missed. */
    void (*on_open)(void *context);
    void (*on_replied)(void *context, const redisReply *replies);
    void (*on_message)(void *context, struct str message);
    /* Also for a batch that failed. The owner must hang up. */
    void (*on_broken)(void *context, const char *why);
    void *context;
};

/* Borrows the setup. NULL if its URL will not do. */
struct line *line_new(const struct cluster_setup *setup, const struct line_hooks *hooks,
                      struct error *error);
/* Accepts NULL. */
void line_free(struct line *line);

/* Without its password. */
struct str line_url(const struct line *line);

/* Borrows the member's id until it hangs up. */
void line_dial(struct line *line, struct str member);
void line_hang_up(struct line *line);

/* Unless replica_wait_ms is 0, the replies are held until a replica has what the batch wrote. */
void line_run(struct line *line, const struct batch *batch, int64_t replica_wait_ms);

#endif
