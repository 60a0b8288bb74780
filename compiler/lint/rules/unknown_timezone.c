/* Time zones that OpenClaw silently replaces. For the engine, lowering checks those that it uses.
 */
#include "compiler/lint/lint.h"
#include "compiler/lower/cron.h"
#include "stdlib/artifact/zone.h"

/* JavaScript also takes an offset, and some three-letter names that tzdata lacks, such as PST. */
#define BEYOND_TZDATA "^(?:[-+](?:[01]\\d|2[0-3])(?::?[0-5]\\d)?|[A-Za-z]{2}[Tt])$"

static void check_zone(struct lint *lint, struct map *sound, const struct ast *node)
{
    struct str name = arena_copy(&lint->arena, unicode_trim(ast_str(node)));
    if (!lint_is_known(node) || !name.len || map_get(sound, name))
        return;
    bool exists =
        zone_exists(name) || pattern_matches(&lint->program->config->patterns, BEYOND_TZDATA, name);
    struct str closest = exists ? name : lower_closest_zone(&lint->lowering, name);
    if (str_eq_ascii_nocase(closest, name)) {
        map_put(sound, name, sound);
        return;
    }
    struct diag *diag = lint_report(
        lint, node, "there is no time zone %s, so OpenClaw uses another", lint_quote(lint, node));
    if (!ast_has(node, AST_SUBSTITUTED))
        diag_suggest(lint->diags, diag, closest);
}

void lint_unknown_timezone(struct lint *lint)
{
    AUTO(map_release) struct map sound = {0};
    struct nodes zones =
        lint_find(lint, "agents.defaults.userTimezone @scope.heartbeat.activeHours.timezone");
    /* A host without tzdata cannot tell. */
    if (!zones.count || !zone_exists(STR("Etc/UTC")))
        return;
    VEC_EACH (node, &zones) {
        bool is_keyword = str_is(ast_key(*node), "timezone") &&
                          paths_lists(STR("user|local"), unicode_trim(ast_str(*node)));
        if (!is_keyword)
            check_zone(lint, &sound, *node);
    }
}
