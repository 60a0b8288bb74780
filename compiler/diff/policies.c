#include "compiler/diff/policies.h"

#include "compiler/diff/probe.h"
#include "stdlib/artifact/layout.h"

/* Compares what two lists hold under a key that both have. */
typedef bool value_match(struct policy_matcher *matcher, const uint32_t scopes[static SIDE_COUNT],
                         struct str key);

static bool compare_lists(struct policy_matcher *matcher, const uint32_t scopes[static SIDE_COUNT],
                          value_match *values_match)
{
    const struct strs *old = lists_keys(&matcher->diff->lists[BEFORE], scopes[BEFORE]);
    const struct strs *new = lists_keys(&matcher->diff->lists[AFTER], scopes[AFTER]);
    bool same = old->count == new->count;
    for (uint32_t i = 0; same && i < old->count; i++)
        same = str_eq(old->items[i], new->items[i]) &&
               (!values_match || values_match(matcher, scopes, old->items[i]));
    return same;
}

static bool lists_match(struct policy_matcher *matcher, uint32_t before, uint32_t after,
                        value_match *values_match)
{
    if (before == SCOPE_NONE || after == SCOPE_NONE)
        return before == after;
    uint64_t pair = (uint64_t)before << 32 | after;
    bool *same = map_get(&matcher->verdicts, map_number_key(&pair));
    if (!same) {
        same = ARENA_NEW(matcher->arena, bool);
        map_put(&matcher->verdicts, arena_copy(matcher->arena, map_number_key(&pair)), same);
        *same = compare_lists(matcher, (uint32_t[]){before, after}, values_match);
    }
    return *same;
}

static bool tool_sets_match(struct policy_matcher *matcher,
                            const uint32_t scopes[static SIDE_COUNT], struct str key)
{
    struct str withheld[SIDE_COUNT];
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct artifact *artifact = matcher->diff->artifacts[side];
        const struct access *access = &artifact->access;
        uint32_t set = index_find(&artifact->index, scopes[side], key, access->tool_sets.count);
        if (set == INDEX_MISSING)
            return false;
        withheld[side] =
            strs_join(matcher->arena, &access->tool_sets.items[set].withheld, STR("\n"));
    }
    return str_eq(withheld[BEFORE], withheld[AFTER]);
}

static value_match places_match;

static bool rules_match(struct policy_matcher *matcher, const struct access_rule *old,
                        const struct access_rule *new)
{
    return old->disabled == new->disabled && old->policy == new->policy &&
           old->only_these_places ==
               new->only_these_places &&lists_match(matcher, old->senders, new->senders, NULL) &&
           lists_match(matcher, old->roles, new->roles, NULL) &&
           lists_match(matcher, old->tools, new->tools, tool_sets_match) &&
           lists_match(matcher, old->places, new->places, places_match);
}

static bool places_match(struct policy_matcher *matcher, const uint32_t scopes[static SIDE_COUNT],
                         struct str key)
{
    const struct diff *diff = matcher->diff;
    const struct access_rule *old = probe_rule(diff->artifacts[BEFORE], scopes[BEFORE], key);
    const struct access_rule *new = probe_rule(diff->artifacts[AFTER], scopes[AFTER], key);
    return old && new &&rules_match(matcher, old, new);
}

bool policies_match(struct policy_matcher *matcher, const struct access_account *before,
                    const struct access_account *after)
{
    if (!lists_match(matcher, SCOPE_OWNERS, SCOPE_OWNERS, NULL))
        return false;
    if (!before || !after)
        return before == after;
    return before->disabled == after->disabled && before->implied == after->implied &&
           before->layout == after->layout &&
           before->checks_room_senders == after->checks_room_senders &&
           before->has_group_chats == after->has_group_chats &&
           lists_match(matcher, before->room_senders, after->room_senders, NULL) &&
           lists_match(matcher, before->group_chats, after->group_chats, NULL) &&
           rules_match(matcher, &before->direct, &after->direct) &&
           rules_match(matcher, &before->rooms, &after->rooms);
}
