/* Operations that travel to Redis together, and the callbacks that wait for them. */
#ifndef OCL_STATE_CLUSTER_BATCH_H
#define OCL_STATE_CLUSTER_BATCH_H

#include "engine/state/redis/link.h"

/* Exactly one of the two is NULL. The reply is what the Lua function returned. */
typedef void cluster_replied(void *context, const redisReply *reply, const struct error *error);
/* error is NULL on success. */
typedef void cluster_synced(void *context, const struct error *error);

/* The zero value is empty. */
struct batch {
    struct arena arena;
    struct buf words; /* as they travel: for each operation its name, a count and the arguments */
    size_t word_count;
    VEC(struct batch_waiter) waiters;
};

/* args and replied may be NULL. */
void batch_add(struct batch *batch, const char *operation, const struct strs *args,
               cluster_replied *replied, void *context);
void batch_add_sync(struct batch *batch, cluster_synced *done, void *context);
void batch_forget(struct batch *batch, const void *context);

/* Gives each operation its item of the replies, or the error, and empties the batch. */
void batch_end(struct batch *batch, const redisReply *replies, const struct error *error);
void batch_release(struct batch *batch);

#endif
