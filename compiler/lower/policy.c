#include "compiler/lower/policy.h"

static bool names_plugin(struct str entry, const char *plugin)
{
    return glob_matches(entry, str_from(plugin)) || glob_matches(entry, STR(PLUGINS_GROUP));
}

void tool_list_add(struct lowering *lowering, struct tool_list *list, struct str entry)
{
    strs_push(lowering->arena, &list->entries, entry);
    const struct tool_alias *alias = tool_alias_named(entry);
    if (alias && (lowering->for_engine || !alias->only_engine))
        list->by_name |= alias->tools;
    if (str_is(entry, "group:openclaw"))
        list->by_group |= tools_with(IN_OPENCLAW_GROUP);
    bool is_pattern = str_contains(entry, STR("*"));
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        const struct builtin_tool *tool = &builtin_tools[id];
        if (glob_matches(entry, tool->name))
            list->by_name |= TOOL_BIT(id);
        if (tool->group && str_is(entry, tool->group))
            list->by_group |= TOOL_BIT(id);
        if (tool->plugin && names_plugin(entry, tool->plugin))
            *(is_pattern ? &list->by_plugin_pattern : &list->by_plugin) |= TOOL_BIT(id);
    }
}

const struct tool_list *tool_list_at(struct lowering *lowering, struct ast *list)
{
    static const struct tool_list empty;
    if (!ast_is(list, AST_ARRAY))
        return &empty;
    struct tool_list *result = lower_recall(lowering, &empty, NODE_KEY(list));
    if (result)
        return result;
    result = ARENA_NEW(lowering->arena, struct tool_list);
    AST_EACH (item, list) {
        struct str entry = lower_folded(lowering, item);
        if (entry.len)
            tool_list_add(lowering, result, entry);
    }
    lower_remember(lowering, &empty, NODE_KEY(list), result);
    return result;
}

uint64_t tool_list_reach(const struct tool_list *list)
{
    return list->by_name | list->by_group | list->by_plugin;
}

struct layer layer_at(struct lowering *lowering, struct ast *policy)
{
    struct layer layer = {
        .allow = tool_list_at(lowering, ast_get(policy, "allow")),
        .also_allow = tool_list_at(lowering, ast_get(policy, "alsoAllow")),
        .deny = tool_list_at(lowering, ast_get(policy, "deny")),
    };
    layer.restricts = layer.allow->entries.count > 0;
    return layer;
}

uint64_t layer_tools(const struct layer *layer)
{
    uint64_t allowed = ALL_TOOLS;
    if (layer->restricts)
        allowed =
            tools_allowed_by(tool_list_reach(layer->allow) | tool_list_reach(layer->also_allow));
    return allowed & ~tool_list_reach(layer->deny);
}

static bool list_matches(const struct tool_list *list, struct str name)
{
    VEC_EACH (entry, &list->entries) {
        if (glob_matches(*entry, name))
            return true;
    }
    return false;
}

bool layer_denies_skill(const struct layer *layer, struct str name)
{
    return list_matches(layer->deny, name);
}

bool layer_allows_skill(const struct layer *layer, struct str name)
{
    return !layer_denies_skill(layer, name) &&
           (!layer->restricts || list_matches(layer->allow, name) ||
            list_matches(layer->also_allow, name));
}

/* Whether a list covers all of a server's tools. Entries that may fit some are added to partial. */
static bool covers_server(struct lowering *lowering, const struct tool_list *list,
                          struct str prefix, struct strs *partial)
{
    VEC_EACH (entry, &list->entries) {
        struct str start;
        struct str rest;
        bool is_pattern = str_cut(*entry, '*', &start, &rest);
        if (str_is(*entry, MCP_PLUGIN) || str_is(*entry, PLUGINS_GROUP) ||
            (str_ends_with(*entry, STR("*")) && glob_matches(*entry, prefix)))
            return true;
        if (str_starts_with(start, prefix) || (is_pattern && str_starts_with(prefix, start)))
            strs_push(lowering->arena, partial, *entry);
    }
    return false;
}

bool layer_allows_server(struct lowering *lowering, const struct layer *layer, struct str prefix,
                         struct tool_filter *filter)
{
    *filter = (struct tool_filter){0};
    if (covers_server(lowering, layer->deny, prefix, &filter->deny))
        return false;
    if (layer->restricts && !covers_server(lowering, layer->allow, prefix, &filter->allow) &&
        !covers_server(lowering, layer->also_allow, prefix, &filter->allow))
        return filter->allow.count > 0;
    filter->allow = (struct strs){0};
    return true;
}

struct str mcp_prefix(struct lowering *lowering, struct ast *server)
{
    if (!server->key || !ast_bool(ast_get(server, "enabled"), true))
        return STR("");
    return arena_printf(lowering->arena, "%s__",
                        route_agent_id(lowering->arena, ast_key(server)).ptr);
}
