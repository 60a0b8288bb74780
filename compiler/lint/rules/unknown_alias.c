/* A model named by a bare word that nothing defines is taken for one of OpenAI's. */
#include "compiler/diagnostics/suggest.h"
#include "compiler/lint/lint.h"

#include <ctype.h>

#define BUILT_IN_ALIASES "opus|sonnet|gemini|gemini-flash|gemini-flash-lite"

static bool looks_like_openai(struct str word)
{
    return str_contains(word, STR("gpt")) || str_starts_with(word, STR("codex")) ||
           (word.len > 1 && word.ptr[0] == 'o' && isdigit((unsigned char)word.ptr[1]));
}

/* OpenClaw gives these aliases to the listed models that they fit. */
static bool may_be_built_in(const struct lint *lint, struct str word)
{
    return !lint->for_engine && paths_lists(STR(BUILT_IN_ALIASES), word) &&
           ast_count(ast_get(lint->shared, "models"));
}

void lint_unknown_alias(struct lint *lint)
{
    AUTO(map_release) struct map defined = {0};
    struct nodes names = lint_find(lint, "@scope.models.*.alias models.providers.*.models.*.id");
    VEC_EACH (name, &names)
        map_put(&defined, unicode_fold(&lint->arena, ast_str(*name)), *name);
    LINT_EACH (node, lint, "@scope.model.@model_choice") {
        struct str word;
        struct str profile;
        str_cut(unicode_fold(&lint->arena, ast_str(node)), '@', &word, &profile);
        if (!word.len || ast_has(node, AST_UNSET) || str_contains(ast_str(node), STR("/")) ||
            map_get(&defined, word) || looks_like_openai(word) || may_be_built_in(lint, word))
            continue;
        struct diag *diag = lint_report(
            lint, node,
            "%s is no alias and names no provider, so it is taken for a model of openai",
            lint_quote(lint, node));
        struct suggestion suggestion = {.typed = word};
        for (uint32_t i = 0; i < names.count && diags_want_hints(lint->diags); i++)
            suggest_consider(&suggestion, ast_written(names.items[i]));
        diag_suggest(lint->diags, diag, suggestion.best);
    }
}
