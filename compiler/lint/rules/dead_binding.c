/* Top-level bindings with a blank field, of which lowering makes no row. It reports nested ones. */
#include "compiler/lint/lint.h"

void lint_dead_binding(struct lint *lint)
{
    uint32_t rows = 0;
    VEC_EACH (row, &lint->program->bindings)
        rows += row->origin == BINDING_TOP_LEVEL;
    if (rows == ast_count(ast_get(lint->root, "bindings")))
        return;
    LINT_EACH (node, lint, "bindings.*.match.channel bindings.*.match.peer.id") {
        if (ast_is(node, AST_STRING) && !unicode_trim(ast_str(node)).len)
            lint_report(lint, node, "this binding can never match: %s is blank",
                        lint_quote_key(lint, node));
    }
}
