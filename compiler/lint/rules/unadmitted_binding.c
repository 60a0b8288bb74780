/* Bindings whose messages are all dropped before they are routed. */
#include "compiler/lint/rows.h"

#include <ctype.h>

/* OpenClaw also knows guilds by their slug and Slack's rooms by qualified keys, which only the
 * service can match to an id; and of its other channels, occ knows only the common rules. On a
 * channel that is not listed, the engine takes whatever a bridge brings. */
static bool knows_policy(struct lint *lint, const struct topology_channel *channel)
{
    if (channel->flags & (AST_UNSET | AST_INVALID))
        return false;
    if (lint->for_engine)
        return channel->node != NULL;
    struct nodes keys = paths_find(&lint->arena, channel->node, "@accounts.guilds|channels.*");
    VEC_EACH (node, &keys) {
        struct str key = ast_key(*node);
        if (str_contains(key, STR(":")) || islower((unsigned char)str_ptr(key)[0]) ||
            str_starts_with(key, STR("#")))
            return false;
    }
    return channel->profile->api_root && !ast_get(lint->root, "accessGroups");
}

struct channel_status {
    bool is_known;
    const struct bot *bot; /* an enabled one, if there is any */
};

static const struct channel_status *status_of(struct lint *lint, struct map *statuses,
                                              const struct topology_channel *channel)
{
    struct channel_status *status = map_get(statuses, channel->name);
    if (status)
        return status;
    status = ARENA_NEW(&lint->arena, struct channel_status);
    status->is_known = knows_policy(lint, channel);
    VEC_EACH (bot, &channel->bots) {
        if (!status->bot || (bot->enabled && !status->bot->enabled))
            status->bot = bot;
    }
    map_put(statuses, channel->name, status);
    return status;
}

static const struct ast *setting_behind(const struct bot *bot, bool is_direct)
{
    const struct account *account = &bot->account;
    const char *list = is_direct ? "allowFrom" : account->profile->rooms_key;
    struct ast *policy = account_setting(account, is_direct ? "dmPolicy" : "groupPolicy");
    if (!bot->enabled) {
        struct ast *shared = ast_get(account->shared, "enabled");
        return ast_bool(shared, true) ? ast_get(account->own, "enabled") : shared;
    }
    if (str_is(ast_str(policy), "disabled"))
        return policy;
    return ast_or(account_setting(account, list), ast_or(policy, bot->node));
}

static void check_row(struct lint *lint, const struct binding *row, const struct bot *bot)
{
    struct route_input message = topology_least_message(lint->topology, &row->match, 0);
    message.account = bot->account.id;
    if (message.peer.kind == PEER_NONE)
        message.peer =
            (struct peer){.kind = topology_room_kind(message.channel), .id = lint->topology->other};
    bool is_direct = message.peer.kind == PEER_DIRECT;
    struct sender sender = {.id = is_direct ? message.peer.id : lint->topology->other,
                            .mentioned = !is_direct};
    if (topology_route(lint->topology, &message) != row)
        return;
    struct admission admission = admission_decide(lint->topology->artifact, &message, &sender);
    if (admission.verdict != ADMISSION_DROP)
        return;
    *row_state(lint, row) = ROW_DEAD;
    struct diag *diag =
        lint_report(lint, row_node(row), "no message that this binding would win is admitted: %s",
                    admission.reason);
    lint_also(lint, diag, setting_behind(bot, is_direct), "access is decided here");
    lint_example(lint, diag, row, &message, &sender);
}

void lint_unadmitted_binding(struct lint *lint)
{
    AUTO(map_release) struct map statuses = {0};
    AUTO(map_release) struct map living = {0};
    VEC_EACH (row, &lint->program->bindings) {
        if (row->origin == BINDING_NESTED && row_verdict(lint, row) != REACH_NEVER)
            map_put(&living, NODE_KEY(row->node), row);
    }
    ROWS_EACH_SOUND (row, lint) {
        if (row_verdict(lint, row) != REACH_NEVER || !row_is_known(row) ||
            map_get(&living, NODE_KEY(row->node)))
            continue;
        const struct topology_channel *channel = row_channel(lint, row);
        const struct channel_status *status = status_of(lint, &statuses, channel);
        const struct bot *bot =
            row->match.account.len ? topology_bot(channel, row->match.account) : status->bot;
        /* A binding for a whole account waits for whatever is admitted later. */
        bool is_narrow = match_tier(&row->match) < TIER_ACCOUNT;
        if (bot && (!bot->enabled || (status->is_known && is_narrow)))
            check_row(lint, row, bot);
    }
}
