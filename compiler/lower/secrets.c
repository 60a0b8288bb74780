/* Gives each secret a name, and notes where the engine will find its value. */
#include "compiler/diagnostics/privacy.h"
#include "compiler/lower/lower.h"
#include "grammar/template.h"

#include <limits.h>
#include <stdlib.h>

static const char secret_of_node;

static struct str granted(struct lowering *lowering, struct str name)
{
    if (lowering->worker_secrets && name.len)
        strs_push(lowering->arena, lowering->worker_secrets, name);
    return name;
}

static struct secret_ref *declare(struct lowering *lowering, struct str name,
                                  enum secret_source source)
{
    struct secret_ref *secret = VEC_PUSH(lowering->arena, &lowering->program->settings.secrets);
    *secret = (struct secret_ref){.name = name, .source = source};
    map_put(&lowering->secrets, name, lowering);
    return secret;
}

static struct secret_ref *declare_at(struct lowering *lowering, const struct ast *node,
                                     enum secret_source source)
{
    struct str name = ast_path(lowering->arena, node);
    if (map_get(&lowering->secrets, name))
        name = arena_printf(lowering->arena, "%s#%zu", name.ptr, lowering->secrets.count);
    return declare(lowering, name, source);
}

static struct str from_variables(struct lowering *lowering, struct str variables)
{
    struct strs ids = {0};
    if (!variables.len)
        return STR("");
    struct str *known = lower_recall(lowering, &lowering->secrets, variables);
    if (known)
        return *known;
    for (struct str rest = variables, id; rest.len; strs_push(lowering->arena, &ids, id))
        str_cut(rest, ' ', &id, &rest);
    known = ARENA_NEW(lowering->arena, struct str);
    *known = strs_join(lowering->arena, &ids, STR(" or "));
    declare(lowering, *known, SECRET_ENV)->ids = ids;
    lower_remember(lowering, &lowering->secrets, variables, known);
    return *known;
}

static bool is_variable_name(struct str name)
{
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (!(c >= 'A' && c <= 'Z') && !(i && (c == '_' || (c >= '0' && c <= '9'))))
            return false;
    }
    return name.len > 0;
}

static struct str from_text(struct lowering *lowering, const struct ast *node, struct str text)
{
    if (str_starts_with(text, STR("$")) && is_variable_name(str_skip(text, 1)))
        return from_variables(lowering, str_skip(text, 1));

    struct literal_secret literal = {0};
    struct template_part part = {0};
    while (template_next(&text, &part))
        *VEC_PUSH(lowering->arena, &literal.parts) =
            (struct literal_part){part.is_variable, part.text};
    if (literal.parts.count == 1 && part.is_variable)
        return from_variables(lowering, part.text);
    literal.name = declare_at(lowering, node, SECRET_LITERAL)->name;
    *VEC_PUSH(lowering->arena, &lowering->program->secrets.literals) = literal;
    return literal.name;
}

/* A provider with an allowlist gives no other variable. */
static struct str from_env_provider(struct lowering *lowering, struct ast *node,
                                    const struct ast *provider)
{
    struct ast *id = ast_get(node, "id");
    struct ast *allowlist = ast_get(provider, "allowlist");
    bool is_allowed = !allowlist;
    AST_EACH (name, allowlist)
        is_allowed |= str_eq(ast_str(name), ast_str(id));
    if (is_allowed)
        return from_variables(lowering, ast_str(id));
    struct diag *diag = lower_warning(lowering, "secret-ref", ast_or(id, node),
                                      "the provider's allowlist lacks this variable, so the secret "
                                      "is not read");
    if (diag)
        diag_also(lowering->diags, diag, allowlist, "the list is here");
    return declare_at(lowering, node, SECRET_ENV)->name;
}

/* A reference, which the schema does not allow here, could lead back to its own provider. */
static struct str text_secret(struct lowering *lowering, struct ast *node)
{
    return ast_is(node, AST_STRING) ? lower_secret(lowering, node) : STR("");
}

struct program_input {
    struct strs args;
    struct named_secrets env;
};

/* These often unlock a vault. The gateway runs the program, so no worker is given them. */
static struct program_input lower_program_input(struct lowering *lowering, struct ast *provider)
{
    struct program_input input = {0};
    struct strs *worker_secrets = lowering->worker_secrets;
    lowering->worker_secrets = NULL;
    AST_EACH (arg, ast_get(provider, "args"))
        strs_push(lowering->arena, &input.args, text_secret(lowering, arg));
    AST_EACH (variable, ast_get(provider, "env"))
        *VEC_PUSH(lowering->arena, &input.env) =
            (struct named_secret){ast_key(variable), text_secret(lowering, variable)};
    lowering->worker_secrets = worker_secrets;
    return input;
}

static struct str from_reference(struct lowering *lowering, struct ast *node)
{
    struct str source = ast_str(ast_get(node, "source"));
    struct str id = ast_str(ast_get(node, "id"));
    struct ast *provider =
        ast_find(ast_at(lowering->root, "secrets.providers"), ast_str(ast_get(node, "provider")));
    if (str_is(source, "env"))
        return from_env_provider(lowering, node, provider);

    bool is_file = str_is(source, "file");
    struct str path = lower_path(lowering, ast_get(provider, is_file ? "path" : "command"));
    if (!path.len)
        lower_unsupported(
            lowering, node,
            "the engine cannot read this secret: it has no use of OpenClaw's store or "
            "plugins, and secrets.providers names no file or program for it");
    struct program_input input = lower_program_input(lowering, provider);
    struct secret_ref *secret = declare_at(lowering, node,
                                           !path.len ? SECRET_STORE
                                           : is_file ? SECRET_FILE
                                                     : SECRET_EXEC);
    strs_push(lowering->arena, &secret->ids, id);
    secret->path = path;
    secret->provider = ast_str(ast_get(node, "provider"));
    secret->json_only = ast_bool(ast_get(provider, "jsonOnly"), true);
    secret->args = input.args;
    secret->env = input.env;
    secret->pass_env = lower_texts(lowering, ast_get(provider, "passEnv"));
    secret->timeout_ms = lower_u32(ast_get(provider, "timeoutMs"), 1, DEFAULT_SECRET_TIMEOUT_MS);
    return secret->name;
}

static struct str secret_with_text(struct lowering *lowering, struct ast *node, struct str text)
{
    AUTO(buf_release) struct buf key = {0};
    buf_add(&key, NODE_KEY(node));
    buf_add(&key, text);
    struct str *name = lower_recall(lowering, &secret_of_node, buf_str(&key));
    if (!name) {
        name = ARENA_NEW(lowering->arena, struct str);
        *name = ast_is(node, AST_OBJECT) ? from_reference(lowering, node)
                                         : from_text(lowering, node, text);
        lower_remember(lowering, &secret_of_node, buf_str(&key), name);
    }
    return granted(lowering, *name);
}

static struct str scalar_text(const struct ast *node)
{
    if (ast_is(node, AST_BOOL))
        return ast_bool(node, false) ? STR("true") : STR("false");
    return ast_is(node, AST_NUMBER) ? (struct str){node->text, node->size} : ast_written(node);
}

struct str lower_secret(struct lowering *lowering, struct ast *node)
{
    struct str text = scalar_text(node);
    return text.len || ast_is(node, AST_OBJECT) ? secret_with_text(lowering, node, text) : STR("");
}

struct str lower_env_secret(struct lowering *lowering, const char *variables)
{
    return granted(lowering, from_variables(lowering, str_from(variables)));
}

struct str lower_file_secret(struct lowering *lowering, struct ast *path)
{
    if (!ast_str(path).len)
        return STR("");
    struct secret_ref *secret = declare_at(lowering, path, SECRET_FILE);
    secret->path = lower_path(lowering, path);
    strs_push(lowering->arena, &secret->ids, STR("value"));
    return granted(lowering, secret->name);
}

void lower_named_secrets(struct lowering *lowering, struct ast *object, struct named_secrets *list)
{
    if (!ast_is(object, AST_OBJECT))
        return;
    struct named_secrets merged = {0};
    VEC_EACH (earlier, list) {
        if (!ast_find(object, earlier->name))
            *VEC_PUSH(lowering->arena, &merged) = *earlier;
    }
    AST_EACH (member, object) {
        struct str secret = lower_secret(lowering, member);
        *VEC_PUSH(lowering->arena, &merged) = (struct named_secret){ast_key(member), secret};
    }
    *list = merged;
}

struct guarded_url lower_url_text(struct lowering *lowering, struct ast *node, struct str text)
{
    bool may_hold_password = privacy_suspects(text) || str_contains(text, STR("@")) ||
                             str_contains(text, STR("?")) || str_contains(text, STR("$")) ||
                             ast_is(node, AST_OBJECT);
    if (node && may_hold_password)
        return (struct guarded_url){.secret = secret_with_text(lowering, node, text)};
    return (struct guarded_url){.url = text};
}

struct str lower_url_written(const struct ast *node, const char *otherwise)
{
    struct str url = str_or(unicode_trim(ast_written(node)), str_from(otherwise));
    while (str_ends_with(url, STR("/")))
        url.len--;
    return url;
}

struct guarded_url lower_url(struct lowering *lowering, struct ast *node, const char *otherwise)
{
    return lower_url_text(lowering, node, lower_url_written(node, otherwise));
}

void lower_variables(struct lowering *lowering)
{
    struct secrets_file *file = &lowering->program->secrets;
    AST_EACH (variable, ast_at(lowering->root, "env.vars")) {
        /* One that is made of others, as in KEY: "${KEY}", has no value of its own. */
        if (ast_written(variable).len && !str_contains(ast_written(variable), STR("${")))
            *VEC_PUSH(lowering->arena, &file->variables) =
                (struct config_variable){ast_key(variable), ast_written(variable)};
    }
    lowering->program->settings.has_secrets_file = file->literals.count || file->variables.count;
    char path[PATH_MAX];
    if (realpath(lowering->config->sources.files.items[0]->path.ptr, path))
        *VEC_PUSH(lowering->arena, &file->variables) = (struct config_variable){
            STR(CONFIG_VARIABLE), arena_copy(lowering->arena, str_from(path))};
}
