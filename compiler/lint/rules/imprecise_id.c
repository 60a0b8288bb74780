/* Bare integers that JavaScript cannot hold. The engine keeps the digits as they are typed. */
#include "compiler/lint/lint.h"

#define LARGEST_EXACT ((uint64_t)1 << 53)

static void check_tree(struct lint *lint, const struct ast *node)
{
    uint64_t value = 0;
    struct str digits = ast_str(node);
    str_consume(&digits, STR("-"));
    if (ast_has(node, AST_INTEGER) && !str_to_uint(digits, LARGEST_EXACT, &value)) {
        struct diag *diag = lint_report(
            lint, node, "OpenClaw rounds a number this large, and may read another id than this");
        diag_hint(lint->diags, diag, "put it in quotes");
    }
    AST_EACH (child, node)
        check_tree(lint, child);
}

void lint_imprecise_id(struct lint *lint)
{
    check_tree(lint, lint->root);
}
