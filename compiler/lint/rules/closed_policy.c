/* Access settings that read as if they let people in, and do not. */
#include "compiler/lint/names.h"

static void check_direct(struct lint *lint, const struct bot *bot)
{
    const struct access_rule *direct = &bot->access->direct;
    struct ast *policy = ast_or(account_setting(&bot->account, "dmPolicy"),
                                account_setting(&bot->account, "dm.policy"));
    if (direct->disabled || direct->places)
        return;
    if (direct->policy == POLICY_OPEN &&
        !topology_lists(lint->topology, direct->senders, STR(ACCESS_ANY))) {
        struct diag *diag =
            lint_report(lint, policy, "\"open\" admits %s, since allowFrom lacks \"*\"",
                        direct->senders ? "only those listed" : "nobody");
        lint_also(lint, diag, account_setting(&bot->account, "allowFrom"), "the list is here");
    } else if (direct->policy == POLICY_ALLOWLIST && !direct->senders) {
        lint_report(lint, policy, "\"allowlist\" admits nobody, since allowFrom is empty");
    }
}

/* Without a list of senders, only a room that is listed by its id admits anyone. */
static void check_rooms(struct lint *lint, const struct bot *bot)
{
    const struct access_account *access = bot->access;
    const struct channel_profile *profile = bot->account.profile;
    struct ast *any = ast_get(account_setting(&bot->account, profile->rooms_key), ACCESS_ANY);
    bool is_alone = any && ast_count(any->parent) == 1;
    if (is_alone && profile->api_root && access->checks_room_senders && !access->room_senders &&
        access->rooms.policy == POLICY_ALLOWLIST && !ast_get(any, "allowFrom") &&
        !ast_get(any, "groupPolicy") && !ast_get(any, "topics") &&
        ast_bool(ast_get(any, "enabled"), true))
        lint_report(lint, any,
                    "this admits no group message: under \"allowlist\" a sender must be in "
                    "groupAllowFrom or allowFrom, and both are empty");
}

void lint_closed_policy(struct lint *lint)
{
    VEC_EACH (channel, &lint->topology->channels) {
        VEC_EACH (bot, &(*channel)->bots) {
            if (!bot->enabled || !bot->access || (*channel)->flags & AST_UNSET ||
                !names_has_known_policy(lint, *channel))
                continue;
            check_direct(lint, bot);
            check_rooms(lint, bot);
        }
    }
}
