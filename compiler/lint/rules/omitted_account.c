/* A top-level binding without accountId is for the account "default" alone. */
#include "compiler/lint/rows.h"
#include "stdlib/artifact/ids.h"

void lint_omitted_account(struct lint *lint)
{
    ROWS_EACH_SOUND (row, lint) {
        const struct topology_channel *channel = row_channel(lint, row);
        if (!str_is(row->match.account, DEFAULT_ACCOUNT) || !channel->bots.count ||
            topology_bot(channel, row->match.account) || !row_is_known(row))
            continue;
        *row_state(lint, row) = ROW_DEAD;
        struct diag *diag = lint_report(
            lint, row_node(row),
            "without an accountId this binding is for the account 'default' alone, and %s has no "
            "such account; name one, or write \"*\"",
            lint_quote_key(lint, channel->node));
        lint_also(lint, diag, ast_get(channel->node, "accounts"), "its accounts are here");
        struct route_input message = topology_least_message(lint->topology, &row->match, 0);
        message.account = channel->bots.items[0].account.id;
        lint_example(lint, diag, row, &message, NULL);
    }
}
