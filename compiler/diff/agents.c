/* What each agent gains and loses the use of. */
#include "compiler/diff/diff.h"
#include "compiler/diff/grants.h"

static struct str key_of(struct arena *arena, const struct grant *grant)
{
    return arena_printf(arena, "%s %s", grant->kind, grant->what.ptr);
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
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        for (uint32_t i = 0; i < artifact_agent_count(diff->artifacts[side]); i++) {
            struct str id = artifact_agent_id(diff->artifacts[side], i);
            if (side == BEFORE || artifact_find_agent(diff->artifacts[BEFORE], id) == NO_AGENT)
                compare_agent(diff, readers, id);
            arena_release(&scratch);
        }
    }
    map_release(&readers[BEFORE].secrets);
    map_release(&readers[AFTER].secrets);
}
