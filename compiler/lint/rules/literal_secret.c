/* Credentials that are written out in the file. */
#include "compiler/diagnostics/privacy.h"
#include "compiler/lint/lint.h"
#include "stdlib/prelude/schema/key_names.h"

/* A local model server takes any word as its key, and no real key is this short. */
enum { SHORTEST_API_KEY = 16 };

/* "$NAME", or the bare name by which OpenClaw marks a key as being in the environment. */
static bool names_variable(struct str text)
{
    bool has_mark = str_consume(&text, STR("$")) || str_contains(text, STR("_"));
    return has_mark && strspn(text.ptr, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == text.len;
}

/* Of an option or a parameter, such as "--api-key" or "access_token". */
static bool is_secret_name(struct lint *lint, struct str name)
{
    name = unicode_fold(&lint->arena, name);
    return str_ends_with(name, STR("key")) || str_ends_with(name, STR("token")) ||
           str_ends_with(name, STR("secret")) || str_ends_with(name, STR("password"));
}

static bool assigns_secret(struct lint *lint, struct str pair)
{
    struct str name;
    struct str value;
    return str_cut(pair, '=', &name, &value) && is_secret_name(lint, name) &&
           privacy_suspects(value);
}

/* A password before the host, or a key in the query. */
static bool url_has_secret(struct lint *lint, struct str url)
{
    struct str query;
    struct str scheme;
    struct str authority;
    struct str user;
    str_cut(url, '?', &url, &query);
    str_cut(url, ':', &scheme, &url);
    if (!str_consume(&url, STR("//")) || str_contains(scheme, STR(" ")))
        return false;
    str_cut(url, '/', &authority, &url);
    if (str_cut(authority, '@', &user, &authority) && str_contains(user, STR(":")))
        return true;
    for (struct str pair; query.len;) {
        str_cut(query, '&', &pair, &query);
        if (assigns_secret(lint, pair))
            return true;
    }
    return false;
}

/* Headers and variables are secret places, yet most of what they hold is no secret. The option is
 * the argument before this one, if both are a program's. */
static bool is_literal_secret(struct lint *lint, const struct ast *node, struct str option)
{
    struct str text = ast_written(node);
    struct str key = ast_key(node);
    bool is_argument = str_is(ast_key(node->parent), "args");
    bool is_url = str_contains(text, STR("://"));
    if (!(is_url || is_argument || ast_has(node, AST_SECRET)) || !unicode_trim(text).len ||
        str_contains(text, STR("${")) || names_variable(text))
        return false;
    if (is_url)
        return url_has_secret(lint, text);
    if (is_argument)
        return assigns_secret(lint, text) ||
               (is_secret_name(lint, option) && privacy_suspects(text));
    if (str_is(key, "apiKey") || str_is(key, "key"))
        return text.len >= SHORTEST_API_KEY;
    return (key_name_is_secret(key) && !str_is(key, "code")) || privacy_suspects(text);
}

static void check_tree(struct lint *lint, const struct ast *parent)
{
    struct str previous = {0};
    AST_EACH (node, parent) {
        if (!ast_is(node, AST_STRING)) {
            check_tree(lint, node);
            continue;
        }
        if (is_literal_secret(lint, node, previous))
            diag_hint(lint->diags, lint_report(lint, node, "a secret is written in the file"),
                      "write \"${NAME}\", and set NAME in the environment or in .env");
        previous = ast_written(node);
    }
}

void lint_literal_secret(struct lint *lint)
{
    check_tree(lint, lint->root);
}
