/* Schedules that are well formed, and have no moment. */
#include "compiler/lint/lint.h"
#include "grammar/cron.h"

/* For the engine, lowering reports this. */
static void check_hours(struct lint *lint, const struct ast *hours)
{
    struct ast *end = ast_get(hours, "end");
    if (!lint->for_engine && lint_is_known(end) &&
        str_eq(ast_str(ast_get(hours, "start")), ast_str(end)))
        lint_report(lint, end, "this heartbeat never runs: its hours end when they start");
}

void lint_never_fires(struct lint *lint)
{
    LINT_EACH (node, lint, "@agent.cron.*.schedule") {
        struct schedule schedule;
        struct cron_mistake mistake;
        if (cron_parse(ast_str(node), &lint->arena, &schedule, &mistake) &&
            schedule_never_fires(&schedule))
            lint_report(lint, node, "this job never runs: none of its months has such a day");
    }
    LINT_EACH (hours, lint, "@scope.heartbeat.activeHours")
        check_hours(lint, hours);
}
