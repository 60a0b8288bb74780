/* A policy that reads as if it kept strangers out, beside a wildcard that lets them in. */
#include "compiler/lint/lint.h"

void lint_open_policy(struct lint *lint)
{
    VEC_EACH (channel, &lint->topology->channels) {
        VEC_EACH (bot, &(*channel)->bots) {
            struct ast *policy = account_setting(&bot->account, "dmPolicy");
            const struct access_rule *direct = bot->access ? &bot->access->direct : NULL;
            if (!bot->enabled || !direct || !policy || direct->disabled ||
                (direct->policy != POLICY_PAIRING && direct->policy != POLICY_ALLOWLIST) ||
                !topology_lists(lint->topology, direct->senders, STR(ACCESS_ANY)))
                continue;
            struct diag *diag = lint_report(
                lint, policy, "%s keeps nobody out: allowFrom has \"*\"", lint_quote(lint, policy));
            lint_also(lint, diag, account_setting(&bot->account, "allowFrom"), "the list is here");
        }
    }
}
