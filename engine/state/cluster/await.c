#include "engine/state/cluster/await.h"

struct wait {
    struct arena *arena;
    struct error *error;
    const redisReply *reply;
    bool over;
};

static void on_replied(void *context, const redisReply *reply, const struct error *error)
{
    struct wait *wait = context;
    wait->over = true;
    if (error)
        *wait->error = *error;
    else
        wait->reply = redis_copy(wait->arena, reply);
}

const redisReply *cluster_await(struct cluster *cluster, const char *operation,
                                const struct strs *args, struct arena *arena, struct error *error)
{
    struct wait wait = {.arena = arena, .error = error};
    cluster_call(cluster, operation, args, on_replied, &wait);
    while (!wait.over)
        event_base_loop(cluster_setup(cluster)->loop, EVLOOP_ONCE);
    return wait.reply;
}
