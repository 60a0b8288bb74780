/* Providers of models that are neither built in nor configured. For the engine, lowering reports
 * those of an agent's own models. */
#include "compiler/lint/names.h"
#include "stdlib/prelude/providers.h"
#include "stdlib/prelude/schema/known.h"

struct providers {
    struct lint *lint;
    struct map configured;
    bool is_open;
};

static void check_name(const struct providers *providers, const struct ast *node, struct str ref)
{
    struct lint *lint = providers->lint;
    struct str name;
    str_cut(ref, '/', &name, &ref);
    name = unicode_fold(&lint->arena, name);
    if (!name.len || ast_has(node, AST_UNSET | AST_SUBSTITUTED) ||
        map_get(&providers->configured, name) || provider_named(name) ||
        paths_lists(STR(KNOWN_PROVIDERS), name))
        return;
    struct suggestion suggestion = {.typed = name};
    if (str_is(name, "openai-codex")) { /* what OpenClaw called it before */
        suggestion.best = STR("openai");
    } else if (diags_want_hints(lint->diags)) {
        names_consider(&suggestion, KNOWN_PROVIDERS);
        AST_EACH (provider, ast_at(lint->root, "models.providers"))
            suggest_consider(&suggestion, ast_key(provider));
    }
    if (providers->is_open && !suggestion.best.len)
        return;
    struct diag *diag =
        lint_report(lint, node, "the provider %s is not built in, nor in models.providers",
                    diag_quote_str(lint->diags, name));
    diag_suggest(lint->diags, diag, suggestion.best);
}

void lint_unknown_provider(struct lint *lint)
{
    struct providers providers = {.lint = lint, .is_open = names_are_open(lint)};
    /* An agent's own models.json may define more, which a profile would then be for. */
    LINT_EACH (node, lint, "models.providers.* auth.profiles.*.provider") {
        struct str name = ast_is(node, AST_STRING) ? ast_str(node) : ast_key(node);
        map_put(&providers.configured, unicode_fold(&lint->arena, name), node);
    }
    LINT_EACH (policy, lint, "@root_or_agent.tools.byProvider.*")
        check_name(&providers, policy, ast_key(policy));
    LINT_EACH (node, lint, "@model_ref") {
        if (!lint->for_engine && str_contains(ast_str(node), STR("/")))
            check_name(&providers, node, ast_str(node));
    }
    map_release(&providers.configured);
}
