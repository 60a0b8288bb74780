/* The chat that a scheduled run reports to, and the account that it reports through. */
#include "compiler/lower/accounts.h"
#include "compiler/lower/cron.h"
#include "stdlib/artifact/ids.h"

/* Kinds of memo, each of which holds a struct strs of accounts. */
static const char bound_to_agent, run_for_channel;

/* Without what OpenClaw lets a config put before an id. */
static struct str chat_id(const struct channel_profile *profile, struct str written)
{
    struct str id = id_trim(written);
    const char *prefixes[] = {profile->name, "channel", "group"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        struct str before;
        struct str after;
        if (str_cut(id, ':', &before, &after) && str_eq_ascii_nocase(before, str_from(prefixes[i])))
            id = after;
    }
    if (profile->direct_initials)
        str_consume(&id, str_from(profile->short_prefix));
    return id;
}

bool lower_is_direct_chat(struct str channel, struct str written)
{
    const struct channel_profile *profile = channel_profile_of(channel);
    struct str id = chat_id(profile, written);
    /* Where a user's id looks like a room's, only its prefix tells, and that goes to the engine. */
    if (!profile->direct_initials)
        return profile->short_prefix && str_consume(&id, str_from(profile->short_prefix)) && id.len;
    return id.len && memchr(profile->direct_initials, id.ptr[0], strlen(profile->direct_initials));
}

static struct strs *account_list(struct lowering *lowering, const void *kind, struct str key)
{
    struct strs *list = lower_recall(lowering, kind, key);
    if (!list) {
        list = ARENA_NEW(lowering->arena, struct strs);
        lower_remember(lowering, kind, key, list);
    }
    return list;
}

static struct strs *bound_list(struct lowering *lowering, uint32_t agent, struct str channel)
{
    struct str key = arena_printf(lowering->arena, "%u %.*s", agent, STR_ARG(channel));
    return account_list(lowering, &bound_to_agent, key);
}

/* Those that the agent's bindings name, of which two are enough to tell. */
static const struct strs *bound_accounts(struct lowering *lowering, const struct agent *agent,
                                         struct str channel)
{
    if (!lower_recall(lowering, &bound_to_agent, STR(""))) {
        lower_remember(lowering, &bound_to_agent, STR(""), lowering);
        VEC_EACH (binding, &lowering->program->bindings) {
            struct strs *list = bound_list(lowering, binding->agent, binding->match.channel);
            struct str account = binding->match.account;
            if (account.len && list->count < 2 && !strs_contain(list, account))
                strs_push(lowering->arena, list, account);
        }
    }
    return bound_list(lowering, agent->number, channel);
}

static const struct strs *running_accounts(struct lowering *lowering,
                                           const struct channel_profile *profile)
{
    struct str channel = str_from(profile->name);
    struct strs *list = account_list(lowering, &run_for_channel, channel);
    if (list->count)
        return list;
    lower_channel_accounts(lowering, profile);
    VEC_EACH (bot, &lowering->program->settings.accounts) {
        if (str_eq(bot->channel, channel))
            strs_push(lowering->arena, list, bot->account);
    }
    return list;
}

static bool choose_account(struct lowering *lowering, const struct agent *agent,
                           const struct recipient *recipient, lower_reporter *report,
                           struct str *account)
{
    struct str channel = recipient->channel;
    const struct strs *running = running_accounts(lowering, channel_profile_of(channel));
    const struct strs *bound = bound_accounts(lowering, agent, channel);
    const struct strs *choices = bound->count ? bound : running;
    if (recipient->account)
        *account = route_account_id(lowering->arena, lower_text(lowering, recipient->account));
    else if (choices->count == 1)
        *account = choices->items[0];
    if (strs_contain(running, *account) || ast_has(recipient->account, AST_UNSET))
        return true;

    struct ast *node = ast_or(recipient->account, recipient->place);
    if (!running->count) {
        lower_warning(lowering, "cron-delivery", node, "%s is disabled, so nothing is delivered",
                      channel.ptr);
        return false;
    }
    struct diag *diag =
        account->len
            ? report(lowering, "cron-delivery", node,
                     "this delivery's account is not an enabled account of %s", channel.ptr)
            : report(lowering, "cron-delivery", node, "more than one %s account could deliver this",
                     channel.ptr);
    if (diag && diags_want_hints(lowering->diags))
        diag_hint(lowering->diags, diag, "name one of these accounts: %s",
                  strs_join(lowering->arena, running, STR(", ")).ptr);
    return false;
}

bool lower_delivery(struct lowering *lowering, const struct agent *agent,
                    const struct recipient *recipient, lower_reporter *report,
                    struct cron_target *delivery)
{
    const struct channel_profile *profile = channel_profile_of(recipient->channel);
    struct str to = lower_text(lowering, recipient->to);
    *delivery = (struct cron_target){.channel = recipient->channel,
                                     .to = chat_id(profile, to),
                                     .direct = lower_is_direct_chat(recipient->channel, to)};
    if (ast_has(recipient->place, AST_UNSET))
        return false;
    if (!profile->api_root) {
        lower_unsupported(lowering, recipient->place, "the engine cannot send to %s by itself",
                          diag_quote(lowering->diags, recipient->place));
        return false;
    }
    if (!delivery->to.len || str_is(delivery->to, profile->short_prefix)) {
        report(lowering, "cron-delivery", recipient->to, "this must be %s's own id of a chat",
               profile->name);
        return false;
    }
    return choose_account(lowering, agent, recipient, report, &delivery->account);
}
