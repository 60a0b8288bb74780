/* A value that is meant as a variable, in a form that is left as it is. */
#include "compiler/lint/lint.h"
#include "grammar/template.h"

static bool is_unexpanded(struct str text)
{
    struct template_part part;
    if (!str_starts_with(text, STR("${")) || !str_ends_with(text, STR("}")))
        return false;
    return template_next(&text, &part) && !part.is_variable;
}

static void check_tree(struct lint *lint, const struct ast *node)
{
    if (ast_is(node, AST_STRING) && node->text[0] == '$' && is_unexpanded(ast_written(node))) {
        struct diag *diag = lint_report(lint, node, "this is not substituted, and stays as text");
        diag_hint(lint->diags, diag, "a variable is ${NAME} in capitals, and takes no default");
    }
    AST_EACH (child, node)
        check_tree(lint, child);
}

void lint_unexpanded_variable(struct lint *lint)
{
    if (lint->program->config->has_templates)
        check_tree(lint, lint->root);
}
