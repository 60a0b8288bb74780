/* Keys of "accounts" that are one account once normalised. */
#include "compiler/lint/lint.h"
#include "stdlib/artifact/ids.h"

void lint_duplicate_account(struct lint *lint)
{
    VEC_EACH (channel, &lint->topology->channels) {
        AST_EACH (node, ast_get((*channel)->node, "accounts")) {
            char room[ID_SLUG_MAX];
            const struct bot *bot = topology_bot(*channel, id_account(ast_key(node), room));
            if (!node->key || !bot || bot->node == node)
                continue;
            struct diag *diag = lint_report(
                lint, node, "%s and %s are the same account, so one of the two is ignored",
                lint_quote_key(lint, bot->node), lint_quote_key(lint, node));
            lint_also(lint, diag, bot->node, "the other is here");
        }
    }
}
