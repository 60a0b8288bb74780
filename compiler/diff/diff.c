#include "compiler/diff/diff.h"

void diff_add_grant(struct diff *diff, struct str agent, bool gained, const char *kind,
                    struct str what)
{
    struct agent_change *change = map_get(&diff->agents_by_id, agent);
    if (!change) {
        change = ARENA_NEW(&diff->arena, struct agent_change);
        change->id = agent;
        for (enum side side = BEFORE; side < SIDE_COUNT; side++)
            change->exists[side] = artifact_find_agent(diff->artifacts[side], agent) != NO_AGENT;
        map_put(&diff->agents_by_id, agent, change);
        *VEC_PUSH(&diff->arena, &diff->agents) = change;
    }
    struct str key = ARENA_CONCAT(&diff->arena, agent, str_from(gained ? " +" : " -"),
                                  str_from(kind), STR(" "), what);
    if (map_get(&diff->grants_listed, key))
        return;
    map_put(&diff->grants_listed, key, change);
    *VEC_PUSH(&diff->arena, &change->grants) =
        (struct grant_change){gained, kind, str_skip(key, key.len - what.len)};
}

void diff_compare(struct diff *diff, const struct artifact *before, const struct artifact *after)
{
    diff->artifacts[BEFORE] = before;
    diff->artifacts[AFTER] = after;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct artifact *artifact = diff->artifacts[side];
        lists_read(&diff->lists[side], artifact, &diff->arena);
        VEC_RESERVE(&diff->arena, &diff->rows[side], table_row_count(artifact));
        for (uint32_t i = 0; i < table_row_count(artifact); i++)
            *VEC_PUSH(&diff->arena, &diff->rows[side]) = table_row(artifact, i, &diff->arena);
    }
    diff_routes(diff);
    diff_agents(diff);
    diff_senders(diff);
}

void diff_release(struct diff *diff)
{
    map_release(&diff->agents_by_id);
    map_release(&diff->grants_listed);
    arena_release(&diff->arena);
}
