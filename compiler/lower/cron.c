/* The agents' cron jobs. */
#include "compiler/lower/cron.h"

#include "compiler/diagnostics/suggest.h"
#include "grammar/cron.h"
#include "stdlib/artifact/zone.h"
#include "stdlib/base/file.h"

/* tzdata.zi has a line "Z name ..." for each zone, and "L target name" for each other name. */
struct str lower_closest_zone(struct lowering *lowering, struct str typed)
{
    AUTO(buf_release) struct buf index = {0};
    struct error error;
    struct str path = arena_printf(lowering->arena, "%s/tzdata.zi", zone_folder());
    if (!file_read(path.ptr, MIB, &index, &error))
        return STR("");
    struct suggestion suggestion = {.typed = typed};
    for (struct str rest = buf_str(&index), line, name; str_cut(rest, '\n', &line, &rest);) {
        if ((str_consume(&line, STR("Z ")) && str_cut(line, ' ', &name, &line)) ||
            (str_consume(&line, STR("L ")) && str_cut(line, ' ', &line, &name)))
            suggest_consider(&suggestion, name);
    }
    return arena_copy(lowering->arena, suggestion.best);
}

struct str lower_zone(struct lowering *lowering, struct ast *node, lower_reporter *report)
{
    static const char known_zone;
    struct str name = arena_copy(lowering->arena, unicode_trim(lower_text(lowering, node)));
    if (ast_has(node, AST_UNSET) || lower_recall(lowering, &known_zone, name))
        return name;
    if (zone_exists(name)) {
        lower_remember(lowering, &known_zone, name, lowering);
        return name;
    }
    struct diag *diag = report(lowering, "cron-timezone", node, "there is no time zone %s",
                               diag_quote(lowering->diags, node));
    if (!diag || !diags_want_hints(lowering->diags))
        return STR("");
    struct str closest =
        ast_has(node, AST_SUBSTITUTED) ? STR("") : lower_closest_zone(lowering, name);
    if (closest.len)
        diag_suggest(lowering->diags, diag, closest);
    else if (!zone_exists(STR("Europe/Warsaw")))
        diag_hint(lowering->diags, diag, "this host has no time zones; install tzdata");
    else
        diag_hint(lowering->diags, diag, "use a name from tzdata, such as 'Europe/Warsaw'");
    return STR("");
}

static void lower_schedule(struct lowering *lowering, struct ast *node, struct cron_job *job)
{
    job->schedule = lower_text(lowering, node);
    struct cron_mistake mistake;
    if (!node || ast_has(node, AST_UNSET) ||
        cron_parse(job->schedule, lowering->arena, &job->compiled, &mistake))
        return;
    struct diag *diag = lower_error(lowering, "cron-schedule", node, "%s", mistake.message);
    if (!diag)
        return;
    if (mistake.hint)
        diag_hint(lowering->diags, diag, "%s", mistake.hint);
    /* Offsets in the value are those in the file unless it has escapes or variables. */
    struct str inside = str_skip(source_text(&lowering->config->sources, diag->span), 1);
    if (inside.len == job->schedule.len + 1 && str_starts_with(inside, job->schedule)) {
        diag->span.end = diag->span.begin + 1 + mistake.end;
        diag->span.begin += 1 + mistake.begin;
    }
}

static struct str lower_name(struct lowering *lowering, struct ast *node, struct map *taken)
{
    struct str name = unicode_trim(lower_text(lowering, node));
    if (!node)
        return name;
    struct ast *rival = map_get(taken, name);
    struct diag *diag = NULL;
    if (!name.len)
        lower_error(lowering, "cron-name", node, "a job needs a name");
    else if (rival)
        diag = lower_error(lowering, "cron-name", node, "this agent has two jobs named %s",
                           diag_quote(lowering->diags, node));
    else
        map_put(taken, name, node);
    if (diag)
        diag_also(lowering->diags, diag, rival, "the other is here");
    return name;
}

static void lower_jobs(struct lowering *lowering, struct agent *agent)
{
    AUTO(map_release) struct map names = {0};
    AST_EACH (node, ast_get(agent->node, "cron")) {
        struct cron_job *job = VEC_PUSH(lowering->arena, &agent->manifest.cron);
        struct ast *zone =
            ast_or(ast_get(node, "timezone"), ast_get(lowering->shared, "userTimezone"));
        job->name = lower_name(lowering, ast_get(node, "name"), &names);
        lower_schedule(lowering, ast_get(node, "schedule"), job);
        job->timezone = lower_zone(lowering, zone, lower_error);
        job->prompt = lower_text(lowering, ast_get(node, "prompt"));

        struct ast *channel = ast_at(node, "deliver.channel");
        struct recipient recipient = {lower_folded(lowering, channel), channel,
                                      ast_at(node, "deliver.account"), ast_at(node, "deliver.to")};
        if (channel && recipient.to)
            lower_delivery(lowering, agent, &recipient, lower_error, &job->deliver);
    }
}

void lower_cron(struct lowering *lowering)
{
    struct program *program = lowering->program;
    if (!ast_bool(ast_at(lowering->root, "cron.enabled"), true))
        return;
    VEC_EACH (agent, &program->agents)
        lower_jobs(lowering, *agent);
    if (lowering->for_engine)
        lower_heartbeats(lowering);
    VEC_EACH (agent, &program->agents) {
        if ((*agent)->manifest.cron.count)
            strs_push(lowering->arena, &program->settings.scheduled_agents, (*agent)->manifest.id);
    }
}
