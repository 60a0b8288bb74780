/* Two models of one list with the same alias. */
#include "compiler/lint/lint.h"

static void check_models(struct lint *lint, const struct ast *models)
{
    AUTO(map_release) struct map taken = {0};
    AST_EACH (model, models) {
        struct ast *node = ast_get(model, "alias");
        struct str alias = unicode_fold(&lint->arena, ast_str(node));
        const struct ast *rival = map_get(&taken, alias);
        if (rival)
            lint_also(lint,
                      lint_report(lint, node, "two models have the alias %s, and it picks only one",
                                  lint_quote(lint, node)),
                      rival, "the other is here");
        else if (alias.len)
            map_put(&taken, alias, node);
    }
}

void lint_duplicate_alias(struct lint *lint)
{
    LINT_EACH (models, lint, "@scope.models")
        check_models(lint, models);
}
