/* Operations for commands, which have nothing else to do meanwhile. */
#ifndef OCL_STATE_CLUSTER_AWAIT_H
#define OCL_STATE_CLUSTER_AWAIT_H

#include "engine/state/cluster/cluster.h"

/* Runs the loop until the reply has come, and copies it into the arena. NULL on failure. */
const redisReply *cluster_await(struct cluster *cluster, const char *operation,
                                const struct strs *args, struct arena *arena, struct error *error);

#endif
