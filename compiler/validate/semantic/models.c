/* Providers and model references. */
#include "compiler/validate/semantic/check.h"

#include "stdlib/base/unicode.h"
#include "stdlib/prelude/schema/known.h"

#define EXACT_REF "^\\s*[^/*\\s][^/*]*/\\s*[^*\\s][^*]*$"
#define POLICY_REF                                                                                 \
    "(?i)^(?:openrouter:(?:auto|free)|[^/*\\s]+\\s*(?:/\\s*[^/*\\s]+)*/\\s*(?:\\*|[^/*\\s]+))$"

void check_model_provider(struct check *check, struct ast *node)
{
    if (paths_lists(STR(KNOWN_PROVIDERS), unicode_fold(&check->scratch, ast_key(node))))
        return;
    if (!ast_str(ast_get(node, "baseUrl")).len)
        check_fail(check, node, "a provider that is not built in needs a 'baseUrl'");
    if (!ast_get(node, "models"))
        check_fail(check, node, "a provider that is not built in needs a list of 'models'");
}

static void add_aliases(struct check *check, struct map *aliases, const struct ast *scope)
{
    AST_EACH (model, ast_get(scope, "models")) {
        struct str alias = check_folded(check, ast_get(model, "alias"));
        if (alias.len)
            map_put(aliases, alias, model);
    }
}

void check_model_policy(struct check *check, struct ast *node)
{
    if (!check->memo.count) {
        /* No alias has a space before it, so this entry only says that the work is done. */
        map_put(&check->memo, STR(" "), node);
        add_aliases(check, &check->memo, ast_at(check->config->root, "agents.defaults"));
    }
    AUTO(map_release) struct map own = {0};
    add_aliases(check, &own, node->parent->parent);
    AST_EACH (item, node) {
        struct str ref = check_folded(check, item);
        if (ast_is(item, AST_STRING) && !map_get(&own, ref) && !map_get(&check->memo, ref) &&
            !check_matches(check, POLICY_REF, ref))
            check_fail(check, item, "expected an alias, provider/model or provider/*, not %s",
                       check_quote(check, item));
    }
}

static bool is_retired(struct check *check, struct str ref)
{
    static const char retired[] = "\n"
#include "stdlib/prelude/schema/retired_models.def"
        ;
    if (map_get(&check->memo, ref))
        return false;
    struct str line =
        arena_printf(&check->scratch, "\n%s\n", unicode_fold(&check->scratch, ref).ptr);
    if (str_contains(str_from(retired), line))
        return true;
    map_put(&check->memo, ref, check);
    return false;
}

void check_retired_model(struct check *check, struct ast *node)
{
    if (ast_is(node, AST_STRING) && is_retired(check, ast_str(node)))
        check_fail(check, node, "the model %s has been retired", check_quote(check, node));
}

void check_model_settings(struct check *check, struct ast *node)
{
    if (is_retired(check, ast_key(node)))
        check_fail_key(check, node, "this model has been retired");
    if ((ast_get(node, "codeMode") || ast_get(node, "pickerRuntimes")) &&
        !check_matches(check, EXACT_REF, ast_key(node)))
        check_fail_key(check, node, "'codeMode' and 'pickerRuntimes' need an exact provider/model");
}

void check_talk_provider(struct check *check, struct ast *node)
{
    struct ast *choice = ast_get(node->parent, "provider");
    struct str name = check_folded(check, choice);
    if (name.len && ast_count(node) && !ast_find(node, name))
        check_fail(check, choice, "%s is not one of the 'providers'", check_quote(check, choice));
    else if (!name.len && ast_count(node) > 1)
        check_fail(check, node, "with several providers, 'provider' must pick one");
}
