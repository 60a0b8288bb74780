/* Applies the prelude's table of settings that the engine lacks, or that switch tools off. */
#include "stdlib/prelude/unsupported.h"

#include "compiler/config/paths.h"
#include "compiler/lower/lower.h"
#include "stdlib/prelude/channels.h"
#include "stdlib/prelude/providers.h"

#define OFF_VALUES "false|0|off|none"

static struct str value_of(const struct ast *node)
{
    if (ast_is(node, AST_BOOL))
        return ast_bool(node, false) ? STR("true") : STR("false");
    return ast_str(node);
}

static bool is_off(const struct ast *node)
{
    return paths_lists(STR(OFF_VALUES), value_of(node));
}

static bool takes_effect(const struct setting_effect *effect, const struct ast *node)
{
    struct str values = str_from(effect->values);
    if (values.len) {
        bool all_but = str_consume(&values, STR("!"));
        return paths_lists(values, value_of(node)) != all_but;
    }
    if (ast_kind(node) >= AST_ARRAY)
        return ast_count(node) && !is_off(ast_get(node, "enabled")) &&
               !is_off(ast_get(node, "mode"));
    return value_of(node).len && !is_off(node);
}

static bool holds_at_root(struct lowering *lowering, const struct setting_effect *effect)
{
    struct nodes found = paths_find(lowering->arena, lowering->root, effect->path);
    VEC_EACH (node, &found) {
        if (takes_effect(effect, *node))
            return true;
    }
    return false;
}

static bool lists(const struct ast *list, struct str id)
{
    AST_EACH (item, list) {
        if (str_eq_ascii_nocase(unicode_trim(ast_str(item)), id))
            return true;
    }
    return false;
}

bool lower_plugin_is_off(const struct lowering *lowering, struct str id)
{
    const struct ast *plugins = ast_get(lowering->root, "plugins");
    return !ast_bool(ast_get(plugins, "enabled"), true) || lists(ast_get(plugins, "deny"), id) ||
           !ast_bool(ast_get(ast_find(ast_get(plugins, "entries"), id), "enabled"), true);
}

static uint64_t tools_of_plugins_off(const struct lowering *lowering)
{
    uint64_t tools = 0;
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        const char *plugin = builtin_tools[id].plugin;
        if (plugin && lower_plugin_is_off(lowering, str_from(plugin)))
            tools |= TOOL_BIT(id);
    }
    /* The memory slot needs no place in plugins.allow, nor does a browser that has settings. */
    const struct ast *allowed = ast_at(lowering->root, "plugins.allow");
    if (ast_count(allowed) && !lists(allowed, STR("browser")) &&
        !ast_get(lowering->root, "browser"))
        tools |= TOOL_BIT(TOOL_BROWSER);
    return tools;
}

void lower_withheld_tools(struct lowering *lowering)
{
    uint64_t plugin_off = tools_of_plugins_off(lowering);
    VEC_EACH (agent, &lowering->program->agents)
        (*agent)->withheld_tools = plugin_off;
    for (const struct setting_effect *effect = setting_effects; effect->path; effect++) {
        if (!effect->withheld || (effect->lack && !lowering->for_engine))
            continue;
        bool by_root = holds_at_root(lowering, effect);
        VEC_EACH (agent, &lowering->program->agents) {
            struct ast *own =
                effect->places & AT_AGENT ? ast_at((*agent)->node, effect->path) : NULL;
            if (own ? takes_effect(effect, own) : by_root)
                (*agent)->withheld_tools |= effect->withheld;
        }
    }
}

static const char *consequence(struct lowering *lowering, uint64_t withheld)
{
    struct strs names = {0};
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (withheld & TOOL_BIT(id))
            strs_push(lowering->arena, &names, builtin_tools[id].name);
    }
    if (!names.count)
        return "";
    return arena_printf(lowering->arena, ", so it withholds %s",
                        strs_join(lowering->arena, &names, STR(" and ")).ptr)
        .ptr;
}

static void report_in(struct lowering *lowering, enum setting_place place, struct nodes holders)
{
    for (const struct setting_effect *effect = setting_effects; effect->path; effect++) {
        if (!effect->lack || !(effect->places & place))
            continue;
        AUTO(arena_release) struct arena scratch = {0};
        struct nodes found = paths_find_from(&scratch, &holders, effect->path);
        VEC_EACH (node, &found) {
            if (takes_effect(effect, *node))
                lower_unsupported(lowering, *node, "the engine has no %s%s", effect->lack,
                                  consequence(lowering, effect->withheld));
        }
    }
}

static void report_channel(struct lowering *lowering, struct ast *channel)
{
    if (!channel_has_policy(ast_key(channel)) || !ast_bool(ast_get(channel, "enabled"), true))
        return;
    if (channel_profile_of(ast_key(channel))->api_root)
        report_in(lowering, AT_CHANNEL, paths_find(lowering->arena, channel, "@accounts"));
    else
        lower_unsupported(lowering, channel,
                          "the engine does not connect to %s; it applies these rules to the "
                          "messages that a bridge posts to /v1/inbound",
                          diag_quote_str(lowering->diags, ast_key(channel)));
}

/* What these plugins of OpenClaw's do is part of the engine. */
static bool is_built_in_plugin(struct str id)
{
    bool built_in = channel_profile_of(id)->api_root || provider_named(id);
    for (const struct search_provider *search = search_providers; search->name; search++)
        built_in |= str_is(id, search->name);
    for (unsigned tool = 0; tool < TOOL_COUNT; tool++)
        built_in |= builtin_tools[tool].plugin && str_is(id, builtin_tools[tool].plugin);
    return built_in;
}

void lower_report_unsupported(struct lowering *lowering)
{
    static const struct {
        enum setting_place place;
        const char *paths;
    } places[] = {
        {AT_ROOT, "."},
        {AT_DEFAULTS, "agents.defaults"},
        {AT_AGENT, "@agent"},
        {AT_PROVIDER, "models.providers.*"},
        {AT_MCP_SERVER, "mcp.servers.*"},
    };
    if (!lowering->for_engine)
        return;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        report_in(lowering, places[i].place,
                  paths_find(lowering->arena, lowering->root, places[i].paths));
    AST_EACH (channel, ast_get(lowering->root, "channels"))
        report_channel(lowering, channel);
    AST_EACH (plugin, ast_at(lowering->root, "plugins.entries")) {
        if (ast_bool(ast_get(plugin, "enabled"), true) && !is_built_in_plugin(ast_key(plugin)))
            lower_unsupported(lowering, plugin, "the engine has no plugins");
    }
}
