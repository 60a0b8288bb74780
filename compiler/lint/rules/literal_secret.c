/* Credentials that are written out in the file. */
#include "compiler/config/privacy.h"
#include "compiler/lint/lint.h"
#include "stdlib/prelude/schema/places.h"

/* A local model server takes any word as its key, and no real key is this short. */
enum { SHORTEST_API_KEY = 16 };

/* "$NAME", or the bare name by which OpenClaw marks a key as being in the environment. */
static bool names_variable(struct str text)
{
    bool has_mark = str_consume(&text, STR("$")) || str_contains(text, STR("_"));
    return has_mark && strspn(text.ptr, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == text.len;
}

/* Headers and variables are secret places, yet most of what they hold is no secret. */
static bool is_literal_secret(const struct ast *node)
{
    struct str text = ast_written(node);
    struct str key = ast_key(node);
    if (!ast_is(node, AST_STRING) || !unicode_trim(text).len || str_contains(text, STR("${")) ||
        names_variable(text))
        return false;
    if (str_is(key, "apiKey"))
        return text.len >= SHORTEST_API_KEY;
    if (str_contains(text, STR("://")))
        return str_contains(text, STR("@"));
    return (place_is_secret(key) && !str_is(key, "code")) || privacy_suspects(text);
}

static void check_tree(struct lint *lint, const struct ast *node)
{
    if (ast_has(node, AST_SECRET) && is_literal_secret(node)) {
        struct diag *diag = lint_report(lint, node, "a secret is written in the file");
        diag_hint(lint->diags, diag,
                  "write \"${NAME}\", and set NAME in the environment or in .env");
    }
    AST_EACH (child, node)
        check_tree(lint, child);
}

void lint_literal_secret(struct lint *lint)
{
    check_tree(lint, lint->root);
}
