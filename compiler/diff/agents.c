/* What each agent gains and loses the use of. */
#include "compiler/diff/diff.h"
#include "compiler/diff/grants.h"
#include "stdlib/artifact/layout.h"

static struct str key_of(struct arena *arena, const struct grant *grant)
{
    return ARENA_CONCAT(arena, str_from(grant->kind), STR(" "), grant->what);
}

/* Lists the grants of one side that the other lacks. */
static void add_missing(struct diff *diff, struct str id, const struct grant_reader *own,
                        const struct grant_reader *other, bool gained)
{
    AUTO(map_release) struct map known = {0};
    VEC_EACH (grant, &other->grants)
        map_put(&known, key_of(own->arena, grant), grant);
    VEC_EACH (grant, &own->grants) {
        if (!map_get(&known, key_of(own->arena, grant)))
            diff_add_grant(diff, id, gained, grant->kind, grant->what);
    }
}

/* Beside its manifest, only the settings and the policies for senders bear on an agent's grants. */
static bool depends_on_manifest_alone(const struct diff *diff)
{
    const struct artifact *before = diff->artifacts[BEFORE];
    const struct artifact *after = diff->artifacts[AFTER];
    AUTO(buf_release) struct buf old = {0};
    AUTO(buf_release) struct buf new = {0};
    record_encode(&old, &settings_record, artifact_settings(before));
    record_encode(&new, &settings_record, artifact_settings(after));
    return !before->access.agent_tools && !after->access.agent_tools &&
           str_eq(buf_str(&old), buf_str(&new));
}

static struct str manifest_of(const struct artifact *artifact, struct str id)
{
    uint32_t agent = artifact_find_agent(artifact, id);
    return agent == NO_AGENT ? STR("") : artifact_manifest_bytes(artifact, agent);
}

static void compare_agent(struct diff *diff, struct grant_reader readers[static SIDE_COUNT],
                          struct str id)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        grants_read(&readers[side], artifact_find_agent(diff->artifacts[side], id));
    add_missing(diff, id, &readers[AFTER], &readers[BEFORE], true);
    add_missing(diff, id, &readers[BEFORE], &readers[AFTER], false);
}

void diff_agents(struct diff *diff)
{
    AUTO(arena_release) struct arena scratch = {0};
    struct grant_reader readers[] = {
        {diff->artifacts[BEFORE], &diff->lists[BEFORE], .arena = &scratch},
        {diff->artifacts[AFTER], &diff->lists[AFTER], .arena = &scratch},
    };
    bool manifests_decide = depends_on_manifest_alone(diff);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        for (uint32_t i = 0; i < artifact_agent_count(diff->artifacts[side]); i++) {
            struct str id = artifact_agent_id(diff->artifacts[side], i);
            struct str old = manifest_of(diff->artifacts[BEFORE], id);
            bool is_same = manifests_decide && str_eq(old, manifest_of(diff->artifacts[AFTER], id));
            if (!is_same && (side == BEFORE || !old.len))
                compare_agent(diff, readers, id);
            arena_release(&scratch);
        }
    }
    map_release(&readers[BEFORE].secrets);
    map_release(&readers[AFTER].secrets);
}
