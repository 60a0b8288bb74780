/* References to a provider of secrets that is not defined. For the engine, lowering reports those
 * that it cannot read. */
#include "compiler/lint/lint.h"

void lint_unknown_secret_provider(struct lint *lint)
{
    const struct ast *secrets = ast_get(lint->root, "secrets");
    VEC_EACH (ref, &lint->program->config->secret_refs) {
        struct ast *provider = ast_get(*ref, "provider");
        struct str source = ast_str(ast_get(*ref, "source"));
        struct str usual = ast_str(ast_find(ast_get(secrets, "defaults"), source));
        bool is_built_in = paths_lists(STR("env|store"), source) &&
                           str_eq(ast_str(provider), str_or(usual, STR("default")));
        if (lint_is_known(provider) && !is_built_in &&
            !ast_find(ast_get(secrets, "providers"), ast_str(provider)))
            lint_report(lint, provider, "secrets.providers has no %s, so this cannot be read",
                        lint_quote(lint, provider));
    }
}
