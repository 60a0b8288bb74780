/* Names that only a plugin can give meaning to. Which plugins a machine has, a file cannot tell, so
 * a name passes with a warning if the config shows signs of a plugin for it. */
#include "compiler/validate/semantic/check.h"

#include "compiler/validate/mismatch.h"
#include "compiler/validate/validate.h"
#include "stdlib/base/unicode.h"
#include "stdlib/prelude/schema/known.h"

/* The schema of a member of a member..., for a path of plain keys. */
static const struct schema_node *schema_at(const char *path)
{
    const struct schema_node *schema = &schema_nodes[schema_root];
    for (struct str rest = str_from(path), key; rest.len;) {
        str_cut(rest, '.', &key, &rest);
        schema = &schema_nodes[validate_find_member(schema, key)->node];
    }
    return schema;
}

static void soften_for_plugin(struct check *check, struct str name)
{
    if (!check->memo.count) {
        struct nodes signs =
            paths_find(&check->scratch, check->config->root, "plugins.entries|allow.*");
        VEC_EACH (sign, &signs) {
            struct str id = (*sign)->key ? ast_key(*sign) : ast_str(*sign);
            map_put(&check->memo, unicode_fold(&check->scratch, id), *sign);
        }
    }
    if (map_get(&check->memo, unicode_fold(&check->scratch, name)) ||
        ast_count(ast_at(check->config->root, "plugins.load.paths")))
        check->severity = SEVERITY_WARNING;
}

static bool is_channel(struct str name)
{
    const struct schema_entry *entry = validate_find_member(schema_at("channels"), name);
    return entry && !(schema_nodes[entry->node].flags & SCHEMA_EXTENSION);
}

void check_channel_id(struct check *check, struct ast *node)
{
    struct diags *diags = &check->config->diags;
    const struct schema_node *channels = schema_at("channels");
    struct str name = unicode_trim(ast_key(node));
    if (!name.len || validate_find_member(channels, name))
        return;
    struct str likely =
        diags_want_hints(diags) ? mismatch_suggest_key(node, channels).best : STR("");
    /* The engine takes any channel through its bridge, so only a slip is worth a word. */
    if (check->config->target == TARGET_ENGINE && !likely.len)
        return;
    soften_for_plugin(check, name);
    diag_suggest(
        diags, check_fail_key(check, node, "no channel is called %s", diag_quote_str(diags, name)),
        likely);
}

void check_heartbeat_target(struct check *check, struct ast *node)
{
    struct str name = check_folded(check, node);
    bool is_setting = paths_lists(STR("defaults|modelbychannel"), name);
    if (paths_lists(STR("owner|last|none|" KNOWN_CHANNEL_ALIASES), name) ||
        (is_channel(name) && !is_setting))
        return;
    soften_for_plugin(check, name);
    check_fail(check, node, "a heartbeat goes to 'owner', 'last', 'none' or a channel, not %s",
               check_quote(check, node));
}

void check_search_provider(struct check *check, struct ast *node)
{
    struct str name = unicode_trim(ast_str(node));
    if (paths_lists(STR(KNOWN_SEARCH_PROVIDERS), name))
        return;
    struct suggestion suggestion = {.typed = name};
    for (struct str rest = STR(KNOWN_SEARCH_PROVIDERS), known; rest.len;) {
        str_cut(rest, '|', &known, &rest);
        suggest_consider(&suggestion, known);
    }
    soften_for_plugin(check, name);
    diag_suggest(
        &check->config->diags,
        check_fail(check, node, "no search provider is called %s", check_quote(check, node)),
        suggestion.best);
}

void check_memory_plugin(struct check *check, struct ast *node)
{
    struct str name = check_folded(check, node);
    if (!name.len || paths_lists(STR("none|memory-lancedb"), name) ||
        validate_find_member(schema_at("plugins.entries"), name))
        return;
    soften_for_plugin(check, name);
    check_fail(check, node, "OpenClaw comes with no plugin called %s", check_quote(check, node));
}
