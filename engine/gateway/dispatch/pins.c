#include "engine/gateway/dispatch/pins.h"

#include "engine/state/cluster/cluster.h"
#include "stdlib/base/json_writer.h"

static void put_rows(void *json, const redisReply *rows, const struct error *error)
{
    for (size_t i = 0; !error && i < rows->elements; i++) {
        const redisReply *row = rows->element[i];
        json_open_object(json, NULL);
        json_put_str(json, "agent", redis_text(redis_item(row, 0)));
        json_put_str(json, "node", redis_text(redis_item(row, 1)));
        json_put_str(json, "state", redis_int(redis_item(row, 2)) ? STR("running") : STR("absent"));
        json_close_object(json);
    }
}

void pins_put_list(struct runtime *runtime, struct buf *json)
{
    cluster_call(runtime->cluster, "pins", NULL, put_rows, json);
}

bool pins_move(struct runtime *runtime, struct str agent, struct str node, size_t *count,
               struct error *error)
{
    const struct artifact *artifact = runtime->deployment->artifact;
    uint32_t found = artifact_find_agent(artifact, agent);
    if (!runtime->cluster)
        return error_set(error, "this engine is in no cluster");
    if (found == NO_AGENT)
        return error_set(error, "there is no such agent");
    AUTO(arena_release) struct arena arena = {0};
    struct affinity affinity = artifact_manifest(artifact, found, &arena)->affinity;
    if (!affinity.pinned)
        return error_set(error, "the agent is not pinned: any node runs it");
    if (affinity.node.len)
        return error_set(error, "the config names the agent's node; change it there");
    cluster_call(runtime->cluster, "pin", WORDS(agent, node), cluster_keep_count, count);
    return true;
}
