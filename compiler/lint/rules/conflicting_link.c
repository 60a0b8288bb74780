/* An id that two entries of session.identityLinks both claim. */
#include "compiler/lint/lint.h"

void lint_conflicting_link(struct lint *lint)
{
    AUTO(map_release) struct map claims = {0};
    LINT_EACH (node, lint, "session.identityLinks.*.*") {
        struct str id = unicode_fold(&lint->arena, ast_str(node));
        const struct ast *rival = map_get(&claims, id);
        if (!rival) {
            map_put(&claims, id, node);
        } else if (id.len && rival->parent != node->parent) {
            struct diag *diag = lint_report(
                lint, node, "%s is linked to both %s and %s, and shares a history with only one",
                lint_quote(lint, node), lint_quote_key(lint, rival->parent),
                lint_quote_key(lint, node->parent));
            lint_also(lint, diag, rival, "the other link is here");
        }
    }
}
