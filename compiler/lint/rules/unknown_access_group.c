/* "accessGroup:NAME" in a list of senders. For the engine, lowering reports it. */
#include "compiler/lint/lint.h"

static void check_tree(struct lint *lint, const struct ast *node)
{
    struct str name = unicode_trim(ast_str(node));
    if (!node->key && lint_is_known(node) && str_consume(&name, STR("accessGroup:")) &&
        !ast_find(ast_get(lint->root, "accessGroups"), unicode_trim(name)))
        lint_report(lint, node, "%s admits nobody: 'accessGroups' has no such group",
                    lint_quote(lint, node));
    AST_EACH (child, node)
        check_tree(lint, child);
}

void lint_unknown_access_group(struct lint *lint)
{
    LINT_EACH (channel, lint, "channels.*")
        check_tree(lint, channel);
}
