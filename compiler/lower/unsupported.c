/* Applies the prelude's table of settings that the engine lacks, or that switch tools off. */
#include "stdlib/prelude/unsupported.h"

#include "compiler/lower/lower.h"
#include "stdlib/prelude/channels.h"
#include "stdlib/prelude/providers.h"

static bool takes_effect(const struct setting_effect *effect, const struct ast *node)
{
    if (!node)
        return false;
    struct str value =
        ast_is(node, AST_BOOL) && !ast_bool(node, true) ? STR("false") : ast_str(node);
    if (!effect->values && ast_kind(node) >= AST_ARRAY)
        return ast_count(node) && ast_bool(ast_get(node, "enabled"), true);
    if (!effect->values)
        return ast_bool(node, value.len && !str_is(value, "off"));
    for (struct str rest = str_from(effect->values), word; rest.len;) {
        str_cut(rest, ' ', &word, &rest);
        if (str_eq(word, value))
            return true;
    }
    return false;
}

static struct ast *setting_at(const struct setting_effect *effect, enum setting_place place,
                              const struct ast *holder)
{
    return effect->places & place ? ast_at(holder, effect->path) : NULL;
}

uint64_t lower_withheld_tools(struct lowering *lowering, const struct agent *agent)
{
    uint64_t withheld = 0;
    for (const struct setting_effect *effect = setting_effects; effect->path; effect++) {
        if (!effect->withheld || (effect->lack && !lowering->for_engine))
            continue;
        struct ast *node = ast_or(setting_at(effect, AT_AGENT, agent->node),
                                  setting_at(effect, AT_ROOT, lowering->root));
        withheld |= takes_effect(effect, node) ? effect->withheld : 0;
    }
    return withheld;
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

static void report_in(struct lowering *lowering, enum setting_place place, const struct ast *holder)
{
    for (const struct setting_effect *effect = setting_effects; effect->path; effect++) {
        struct ast *node = effect->lack ? setting_at(effect, place, holder) : NULL;
        if (takes_effect(effect, node))
            lower_unsupported(lowering, node, "the engine has no %s%s", effect->lack,
                              consequence(lowering, effect->withheld));
    }
}

static void report_channel(struct lowering *lowering, struct ast *channel)
{
    if (!channel_has_policy(ast_key(channel)) || !ast_bool(ast_get(channel, "enabled"), true))
        return;
    if (!channel_profile_of(ast_key(channel))->api_root) {
        lower_unsupported(lowering, channel,
                          "the engine does not connect to %s; it applies these rules to the "
                          "messages that a bridge posts to /v1/inbound",
                          diag_quote_str(lowering->diags, ast_key(channel)));
        return;
    }
    report_in(lowering, AT_CHANNEL, channel);
    AST_EACH (account, ast_get(channel, "accounts"))
        report_in(lowering, AT_CHANNEL, account);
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
    if (!lowering->for_engine)
        return;
    report_in(lowering, AT_ROOT, lowering->root);
    report_in(lowering, AT_DEFAULTS, lowering->shared);
    VEC_EACH (agent, &lowering->program->agents)
        report_in(lowering, AT_AGENT, (*agent)->node);
    AST_EACH (provider, ast_at(lowering->root, "models.providers"))
        report_in(lowering, AT_PROVIDER, provider);
    AST_EACH (server, ast_at(lowering->root, "mcp.servers"))
        report_in(lowering, AT_MCP_SERVER, server);
    AST_EACH (channel, ast_get(lowering->root, "channels"))
        report_channel(lowering, channel);
    AST_EACH (plugin, ast_at(lowering->root, "plugins.entries")) {
        if (ast_bool(ast_get(plugin, "enabled"), true) && !is_built_in_plugin(ast_key(plugin)))
            lower_unsupported(lowering, plugin, "the engine has no plugins");
    }
}
