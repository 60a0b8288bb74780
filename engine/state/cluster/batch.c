#include "engine/state/cluster/batch.h"

#include <stdio.h>

struct batch_waiter {
    bool is_operation;
    cluster_replied *replied;
    cluster_synced *synced;
    void *context;
};

void batch_add(struct batch *batch, const char *operation, const struct strs *args,
               cluster_replied *replied, void *context)
{
    size_t count = args ? args->count : 0;
    redis_put_word(&batch->words, str_from(operation));
    redis_put_word(&batch->words, NUMBER(count));
    for (size_t i = 0; i < count; i++)
        redis_put_word(&batch->words, args->items[i]);
    batch->word_count += 2 + count;
    *VEC_PUSH(&batch->arena, &batch->waiters) = (struct batch_waiter){true, replied, NULL, context};
}

void batch_add_sync(struct batch *batch, cluster_synced *done, void *context)
{
    *VEC_PUSH(&batch->arena, &batch->waiters) = (struct batch_waiter){false, NULL, done, context};
}

void batch_forget(struct batch *batch, const void *context)
{
    VEC_EACH (waiter, &batch->waiters) {
        if (waiter->context == context)
            *waiter = (struct batch_waiter){.is_operation = waiter->is_operation};
    }
}

void batch_end(struct batch *batch, const redisReply *replies, const struct error *error)
{
    size_t answered = 0;
    VEC_EACH (waiter, &batch->waiters) {
        if (waiter->replied)
            waiter->replied(waiter->context, error ? NULL : redis_item(replies, answered), error);
        else if (waiter->synced)
            waiter->synced(waiter->context, error);
        answered += waiter->is_operation;
    }
    batch_release(batch);
}

void batch_release(struct batch *batch)
{
    buf_release(&batch->words);
    arena_release(&batch->arena);
    *batch = (struct batch){0};
}
