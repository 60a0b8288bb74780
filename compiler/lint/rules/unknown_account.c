/* Names of accounts that their channel does not have. */
#include "compiler/diagnostics/suggest.h"
#include "compiler/lint/rows.h"
#include "stdlib/artifact/ids.h"

/* Returns whether it reported. */
static bool check_account(struct lint *lint, const struct topology_channel *channel,
                          const struct ast *node)
{
    char room[ID_SLUG_MAX];
    struct str id = id_account(ast_str(node), room);
    if (!channel || !channel->node || channel->takes_any_account || !lint_is_known(node) ||
        topology_bot(channel, id))
        return false;
    struct diag *diag = lint_report(lint, node, "%s has no account %s",
                                    lint_quote_key(lint, channel->node), lint_quote(lint, node));
    struct ast *accounts = ast_get(channel->node, "accounts");
    lint_also(lint, diag, ast_or(accounts, channel->node),
              ast_count(accounts) ? "its accounts are here" : "its only account is 'default'");

    uint64_t number = 0;
    struct suggestion suggestion = {.typed = ast_str(node)};
    for (uint32_t i = 0; i < channel->bots.count && diags_want_hints(lint->diags); i++)
        suggest_consider(&suggestion, channel->bots.items[i].account.id);
    diag_suggest(lint->diags, diag, suggestion.best);
    if (!suggestion.best.len && str_to_uint(id, UINT64_MAX, &number))
        diag_hint(lint->diags, diag, "an account is one of your bots; a chat is matched as a peer");
    return true;
}

static const struct topology_channel *channel_at(struct lint *lint, const struct ast *name)
{
    return topology_channel(lint->topology, unicode_fold(&lint->arena, ast_str(name)));
}

void lint_unknown_account(struct lint *lint)
{
    ROWS_EACH_SOUND (row, lint) {
        const struct topology_channel *channel = row_channel(lint, row);
        if (row->match.account.len && !topology_bot(channel, row->match.account) &&
            check_account(lint, channel, row_field(row, ROW_ACCOUNT)))
            *row_state(lint, row) = ROW_DEAD;
    }
    VEC_EACH (channel, &lint->topology->channels)
        check_account(lint, *channel, ast_get((*channel)->node, "defaultAccount"));
    VEC_EACH (agent, &lint->program->agents) {
        check_account(lint, channel_at(lint, lint_inherited(lint, *agent, "heartbeat.target")),
                      lint_inherited(lint, *agent, "heartbeat.accountId"));
    }
}
