#include "compiler/load/variables.h"

#include "grammar/template.h"
#include "stdlib/base/dotenv.h"

struct substitution {
    struct config *config;
    struct buf text;
    size_t added_bytes;
};

static void load_file(struct config *config, const char *path)
{
    struct error error;
    if (!dotenv_load(path, &config->arena, &config->variables, &error))
        diag_at(&config->diags, SEVERITY_WARNING, RULE_ID(variable), NULL, "%s", error.message);
}

static void define(struct config *config, const struct ast *object)
{
    AST_EACH (variable, ast_is(object, AST_OBJECT) ? object : NULL) {
        /* As in OpenClaw, a value that names other variables defines nothing. */
        if (ast_is(variable, AST_STRING) && !str_contains(ast_str(variable), STR("${")))
            map_put(&config->variables, ast_key(variable), (char *)variable->text);
    }
}

/* From the weakest source to the strongest. Variables directly under env are a retired form. */
static void load_variables(struct config *config, const struct ast *root)
{
    define(config, ast_get(root, "env"));
    define(config, ast_at(root, "env.vars"));
    if (!str_is(config->folder, "."))
        load_file(config, arena_printf(&config->arena, "%s/.env", config->folder.ptr).ptr);
    load_file(config, ".env");
}

static void add_variable(struct substitution *state, struct ast *node, struct str name)
{
    if (state->added_bytes > CONFIG_MAX_BYTES)
        return;
    struct str value = config_variable(state->config, name);
    if (!value.len) {
        ast_mark(node, AST_UNSET);
        buf_printf(&state->text, "${%.*s}", STR_ARG(name));
        return;
    }

    state->added_bytes += value.len;
    ast_mark(node, AST_SUBSTITUTED);
    if (state->added_bytes <= CONFIG_MAX_BYTES) {
        buf_add(&state->text, value);
    } else {
        diag_at(&state->config->diags, SEVERITY_ERROR, RULE_ID(too_large), node,
                "variables add more than %zu MiB to the config", CONFIG_MAX_BYTES / MIB);
        state->config->unparsable = state->config->structure_lost = true;
    }
}

static void substitute(struct substitution *state, struct ast *node)
{
    AST_EACH (child, node)
        substitute(state, child);
    if (!ast_is(node, AST_STRING) || !memchr(node->text, '$', node->size))
        return;
    buf_truncate(&state->text, 0);
    struct template_part part;
    for (struct str rest = ast_str(node); template_next(&rest, &part);) {
        if (part.is_variable)
            add_variable(state, node, part.text);
        else
            buf_add(&state->text, part.text);
    }
    struct ast_pool *pool = &state->config->pool;
    ast_substitute(pool, node, arena_copy(&pool->arena, buf_str(&state->text)));
    state->config->has_templates = true;
}

void variables_substitute(struct config *config, struct ast *root)
{
    struct substitution state = {.config = config};
    load_variables(config, root);
    substitute(&state, root);
    buf_release(&state.text);
}

void variables_settle(struct config *config, struct ast *root)
{
    if (!config->has_templates)
        return;
    AST_EACH (child, root)
        variables_settle(config, child);
    if (ast_is(root, AST_STRING) && ast_has(root, AST_SECRET)) {
        ast_set_text(root, ast_written(root));
        root->flags &= (uint8_t) ~(AST_SUBSTITUTED | AST_UNSET);
    } else if (ast_has(root, AST_UNSET) && ast_has(root, AST_KNOWN) &&
               !ast_has(root, AST_INVALID) && config->purpose == CONFIG_FOR_CHECK) {
        diag_at(&config->diags, SEVERITY_NOTE, RULE_ID(variable), root,
                "the variable %.*s is not set here", STR_ARG(config_unset_variable(config, root)));
    }
}
