/* OpenClaw's heartbeat, as one more job. Unlike OpenClaw, the engine has none unless it is set. */
#include "compiler/lower/accounts.h"
#include "compiler/lower/cron.h"
#include "stdlib/artifact/ids.h"

#include <stdlib.h>

#define DEFAULT_EVERY "30m"
#define DEFAULT_PROMPT                                                                             \
    "This is your regular check. If your workspace has a HEARTBEAT.md, do what it lists. Report "  \
    "only what needs attention now."

static struct ast *setting(const struct lowering *lowering, const struct agent *agent,
                           const char *key)
{
    return ast_or(ast_get(ast_get(agent->node, "heartbeat"), key),
                  ast_get(ast_get(lowering->shared, "heartbeat"), key));
}

static bool read_time_of_day(struct str text, uint32_t *second)
{
    struct str hour_text;
    uint64_t hour = 0;
    uint64_t minute = 0;
    bool valid = str_cut(text, ':', &hour_text, &text) && str_to_uint(hour_text, 24, &hour) &&
                 str_to_uint(text, 59, &minute);
    *second = (uint32_t)(hour * 3600 + minute * 60);
    return valid && *second <= DAY_SECONDS;
}

/* False if there are no such hours. */
static bool lower_active_hours(struct lowering *lowering, struct ast *hours, struct cron_job *job)
{
    struct str from = lower_text(lowering, ast_get(hours, "start"));
    struct str until = lower_text(lowering, ast_get(hours, "end"));
    uint32_t start = 0;
    uint32_t end = 0;
    if (!read_time_of_day(from, &start) || !read_time_of_day(until, &end))
        return true;
    if (start == end) {
        lower_warning(lowering, "cron-schedule", hours,
                      "these hours end when they start, so the heartbeat never runs");
        return false;
    }
    job->compiled.window_start = start;
    job->compiled.window_length = end > start ? end - start : end + DAY_SECONDS - start;
    job->schedule =
        arena_printf(lowering->arena, "%s, %s to %s", job->schedule.ptr, from.ptr, until.ptr);

    struct ast *zone = ast_get(hours, "timezone");
    if (str_is(ast_str(zone), "local"))
        return true;
    if (!str_is(ast_str(zone), "user"))
        job->timezone = lower_zone(lowering, zone, lower_warning);
    if (!job->timezone.len)
        job->timezone =
            lower_zone(lowering, ast_get(lowering->shared, "userTimezone"), lower_warning);
    return true;
}

static struct ast *first_direct_chat(struct str channel, struct ast *senders)
{
    AST_EACH (sender, senders) {
        if (lower_is_direct_chat(channel, ast_str(sender)))
            return sender;
    }
    return NULL;
}

/* One of the owners, or else a sender whom a channel lists. */
static bool find_owner(struct lowering *lowering, struct recipient *recipient)
{
    struct ast *owners = ast_at(lowering->root, "commands.ownerAllowFrom");
    AST_EACH (channel, ast_get(lowering->root, "channels")) {
        if (!ast_bool(ast_get(channel, "enabled"), true))
            continue;
        struct ast *account = ast_find(ast_get(channel, "accounts"), ast_str(recipient->account));
        struct ast *listed = ast_or(ast_get(account, "allowFrom"), ast_get(channel, "allowFrom"));
        recipient->channel = ast_key(channel);
        recipient->to = first_direct_chat(recipient->channel, ast_count(owners) ? owners : listed);
        if (recipient->to)
            return true;
    }
    return false;
}

/* False if it has nowhere to report; then it does not run, as in OpenClaw. */
static bool lower_target(struct lowering *lowering, const struct agent *agent, struct ast *block,
                         struct cron_target *delivery)
{
    struct ast *target = setting(lowering, agent, "target");
    struct recipient recipient = {str_or(lower_folded(lowering, target), STR("owner")),
                                  ast_or(target, block), setting(lowering, agent, "accountId"),
                                  setting(lowering, agent, "to")};
    if (str_is(recipient.channel, "none"))
        return true;
    const char *lack = NULL;
    if (str_is(recipient.channel, "owner"))
        lack = find_owner(lowering, &recipient) ? NULL : "knows no direct chat with an owner";
    else if (str_is(recipient.channel, "last") || !recipient.to)
        lack = "does not follow the last conversation";
    if (lack) {
        struct diag *diag = lower_unsupported(
            lowering, recipient.place, "the engine %s, so this heartbeat does not run", lack);
        if (diag)
            diag_hint(lowering->diags, diag, "set 'target' to a channel and 'to' to a chat's id");
        return false;
    }
    return lower_delivery(lowering, agent, &recipient, lower_warning, delivery);
}

static bool is_muted(struct lowering *lowering, const struct agent *agent,
                     const struct cron_target *delivery)
{
    static const char alerts[] = "heartbeatVisibility.showAlerts";
    struct ast *channels = ast_get(lowering->root, "channels");
    struct account account = {.shared = ast_find(channels, delivery->channel)};
    account.own = ast_find(ast_get(account.shared, "accounts"), delivery->account);
    struct ast *shown =
        ast_or(account_setting(&account, alerts), ast_at(ast_get(channels, "defaults"), alerts));
    bool blocks_direct = str_is(ast_str(setting(lowering, agent, "directPolicy")), "block");
    return !ast_bool(shown, true) || (blocks_direct && delivery->direct);
}

static void report_ignored(struct lowering *lowering, const struct agent *agent)
{
    static const struct {
        const char *key;
        bool is_harmless_if; /* for a switch */
        const char *instead;
    } ignored[] = {
        {"model", false, "uses the agent's own model"},
        {"timeoutSeconds", false, "has the time limit of any other turn"},
        {"lightContext", false, "gets the agent's prompt files"},
        {"isolatedSession", true, "starts with no history"},
        {"session", false, "starts with no history"},
    };
    for (size_t i = 0; i < COUNT_OF(ignored); i++) {
        struct ast *node = setting(lowering, agent, ignored[i].key);
        if (node && ast_bool(node, true) != ignored[i].is_harmless_if)
            lower_unsupported(lowering, node, "in the engine, a heartbeat always %s",
                              ignored[i].instead);
    }
}

static bool name_is_free(struct lowering *lowering, const struct agent *agent)
{
    AST_EACH (job, ast_get(agent->node, "cron")) {
        struct ast *name = ast_get(job, "name");
        if (str_is(unicode_trim(ast_str(name)), HEARTBEAT_JOB)) {
            lower_error(lowering, "cron-name", name, "the agent's heartbeat has this name");
            return false;
        }
    }
    return true;
}

static void lower_heartbeat(struct lowering *lowering, struct agent *agent, struct ast *block)
{
    struct ast *written = setting(lowering, agent, "every");
    struct str every = written ? lower_folded(lowering, written) : STR(DEFAULT_EVERY);
    struct str prompt = lower_text(lowering, setting(lowering, agent, "prompt"));
    struct cron_job job = {
        .name = STR(HEARTBEAT_JOB),
        .schedule = arena_printf(lowering->arena, "every %s", every.ptr),
        .compiled.interval = lower_seconds(every, 60),
        .prompt = str_or(unicode_trim(prompt), STR(DEFAULT_PROMPT)),
        .is_heartbeat = true,
    };
    if (!job.compiled.interval ||
        !lower_active_hours(lowering, setting(lowering, agent, "activeHours"), &job) ||
        !lower_target(lowering, agent, block, &job.deliver) || !name_is_free(lowering, agent))
        return;
    if (is_muted(lowering, agent, &job.deliver))
        job.deliver = (struct cron_target){0};
    report_ignored(lowering, agent);
    *VEC_PUSH(lowering->arena, &agent->manifest.cron) = job;
}

/* The agents that have their own run it; failing those, the one that the defaults name, or all. */
void lower_heartbeats(struct lowering *lowering)
{
    bool any_has_own = false;
    VEC_EACH (agent, &lowering->program->agents) {
        struct ast *own = ast_get((*agent)->node, "heartbeat");
        any_has_own |= own != NULL;
        if (own)
            lower_heartbeat(lowering, *agent, own);
    }
    struct ast *shared = ast_get(lowering->shared, "heartbeat");
    if (any_has_own || !shared)
        return;
    char room[ID_SLUG_MAX];
    struct str chosen = id_trim(lower_text(lowering, ast_get(shared, "agentId")));
    chosen = chosen.len ? id_agent(chosen, room) : chosen;
    VEC_EACH (agent, &lowering->program->agents) {
        if (!chosen.len || str_eq(chosen, (*agent)->manifest.id))
            lower_heartbeat(lowering, *agent, shared);
    }
}
