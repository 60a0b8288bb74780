/* A fallback that is a model which has failed already. */
#include "compiler/lint/lint.h"

static void check_choice(struct lint *lint, const struct ast *choice)
{
    AUTO(map_release) struct map tried = {0};
    struct ast *primary = ast_get(choice, "primary");
    if (primary)
        map_put(&tried, unicode_trim(ast_str(primary)), primary);
    AST_EACH (node, ast_get(choice, "fallbacks")) {
        struct str ref = unicode_trim(ast_str(node));
        const struct ast *earlier = map_get(&tried, ref);
        if (!earlier)
            map_put(&tried, ref, node);
        else if (ref.len)
            lint_also(lint,
                      lint_report(lint, node, "%s is no fallback: it has been tried already",
                                  lint_quote(lint, node)),
                      earlier, "it comes first here");
    }
}

void lint_repeated_fallback(struct lint *lint)
{
    LINT_EACH (fallbacks, lint, "@scope.model.fallbacks")
        check_choice(lint, fallbacks->parent);
}
