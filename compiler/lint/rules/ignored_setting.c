/* Settings that another, or the lack of another, leaves without effect. */
#include "compiler/lint/tool_entries.h"

/* At the start of a reason, stands for the channels that the engine runs. */
#define CHANNELS_MARK "${CHANNELS}"

struct dependence {
    const char *paths;
    /* Returns the node to blame, the setting itself if there is no other, or NULL if all is well.
     */
    const struct ast *(*culprit)(struct lint *lint, const struct ast *node);
    const char *why;
    bool only_openclaw;
};

static const struct ast *sibling_is(const struct ast *node, const char *key, const char *values)
{
    const struct ast *sibling = ast_get(node->parent, key);
    return sibling && paths_lists(str_from(values), ast_str(sibling)) ? sibling : NULL;
}

static const struct ast *other_than_main(UNUSED struct lint *lint, const struct ast *node)
{
    return str_is(ast_str(node), "main") ? NULL : node;
}

static const struct ast *bind_is_not_custom(UNUSED struct lint *lint, const struct ast *node)
{
    return sibling_is(node, "bind", "custom") ? NULL : node;
}

static const struct ast *reset_is_not_daily(UNUSED struct lint *lint, const struct ast *node)
{
    return sibling_is(node, "mode", "idle|none");
}

static const struct ast *delay_is_not_custom(UNUSED struct lint *lint, const struct ast *node)
{
    return sibling_is(node, "mode", "natural");
}

/* The groupPolicy beside a node, if it has this value and no account or group may set another. */
static const struct ast *whole_policy_is(const struct ast *node, const char *value)
{
    AST_EACH (group, ast_get(node->parent, "groups")) {
        if (ast_get(group, "groupPolicy") || ast_get(group, "topics"))
            return NULL;
    }
    return ast_get(node->parent, "accounts") ? NULL : sibling_is(node, "groupPolicy", value);
}

static const struct ast *rooms_are_disabled(UNUSED struct lint *lint, const struct ast *node)
{
    return ast_count(node) ? whole_policy_is(node, "disabled") : NULL;
}

/* Of the channel in whose block a node lies. */
static const struct channel_profile *profile_around(struct lint *lint, const struct ast *node)
{
    while (node->parent->parent != lint->root)
        node = node->parent;
    return channel_profile_of(ast_key(node));
}

static const struct ast *groups_are_open(struct lint *lint, const struct ast *node)
{
    if (!profile_around(lint, node)->checks_room_senders)
        return NULL;
    bool lists_anyone = false;
    AST_EACH (item, node)
        lists_anyone |= str_is(ast_str(item), ACCESS_ANY);
    return ast_count(node) && !lists_anyone ? whole_policy_is(node, "open") : NULL;
}

static const struct ast *channel_has_own_default(struct lint *lint, const struct ast *node)
{
    VEC_EACH (channel, &lint->topology->channels) {
        if ((*channel)->node && (*channel)->profile->api_root &&
            !ast_get((*channel)->node, "groupPolicy") && !str_is(ast_str(node), "allowlist"))
            return (*channel)->node;
    }
    return NULL;
}

static const struct ast *cron_is_off(struct lint *lint, const struct ast *node)
{
    const struct ast *enabled = ast_at(lint->root, "cron.enabled");
    return ast_count(node) && !ast_bool(enabled, true) ? enabled : NULL;
}

static const struct ast *elevation_is_off(struct lint *lint, const struct ast *node)
{
    const struct ast *enabled = ast_at(lint->root, "tools.elevated.enabled");
    return ast_bool(node, false) && !ast_bool(enabled, true) ? enabled : NULL;
}

static const struct ast *has_no_profile(struct lint *lint, const struct ast *node)
{
    const struct ast *tools = node->parent;
    bool has_base = ast_get(tools, "profile") || ast_get(tools, "allow") ||
                    ast_at(lint->root, "tools.profile") || ast_at(lint->root, "tools.allow");
    /* It is also how a plugin's optional tool is asked for. */
    AST_EACH (item, node) {
        struct tool_list entry = tool_entry(lint, item);
        if (!entry.by_name || entry.by_plugin || entry.by_plugin_pattern)
            return NULL;
    }
    return ast_count(node) && !has_base ? node : NULL;
}

static const struct ast *is_switched_off(UNUSED struct lint *lint, const struct ast *node)
{
    const struct ast *enabled = ast_get(node->parent, "enabled");
    return ast_count(node) && !ast_bool(enabled, true) ? enabled : NULL;
}

/* In OpenClaw a channel is the plugin of the same name. */
static const struct ast *plugin_is_off(struct lint *lint, const struct ast *node)
{
    const struct ast *plugins = ast_get(lint->root, "plugins");
    const struct ast *enabled =
        ast_get(ast_find(ast_get(plugins, "entries"), ast_key(node)), "enabled");
    if (!ast_bool(ast_get(node, "enabled"), true))
        return NULL;
    AST_EACH (item, ast_get(plugins, "deny")) {
        if (str_eq(ast_str(item), ast_key(node)))
            return item;
    }
    return ast_bool(enabled, true) ? NULL : enabled;
}

static const struct dependence dependences[] = {
    {"session.mainKey", other_than_main, "the main session is always called 'main'", false},
    {"gateway.customBindHost", bind_is_not_custom, "gateway.bind is not \"custom\"", false},
    {"session.reset.atHour session.resetByType|resetByChannel.*.atHour", reset_is_not_daily,
     "the mode is not \"daily\"", true},
    {"@scope.humanDelay.minMs|maxMs", delay_is_not_custom, "the mode is not \"custom\"", true},
    {"channels." RUNNABLE_CHANNELS ".@accounts.groups|guilds|channels", rooms_are_disabled,
     "groupPolicy is \"disabled\"", false},
    {"channels." RUNNABLE_CHANNELS ".@accounts.groupAllowFrom", groups_are_open,
     "under the groupPolicy \"open\", any sender is admitted", false},
    {"channels.defaults.groupPolicy", channel_has_own_default,
     CHANNELS_MARK " have \"allowlist\" unless their own block says otherwise", false},
    {"channels.*", plugin_is_off, "the channel's plugin is turned off", true},
    {"tools.agentToAgent.allow", is_switched_off, "agentToAgent is turned off", false},
    {"@agent.cron", cron_is_off, "cron.enabled is false", false},
    {"@agent.tools.elevated.enabled", elevation_is_off,
     "an agent can only narrow tools.elevated, which is off", true},
    {"@agent.tools.alsoAllow", has_no_profile,
     "it widens a profile, and none is set, so the agent is not limited to these", false},
};

static const char *reason(struct lint *lint, const struct dependence *dependence)
{
    struct str why = str_from(dependence->why);
    if (!str_consume(&why, STR(CHANNELS_MARK)))
        return why.ptr;
    struct strs titles = {0};
    struct str last = {0};
    for (const struct channel_profile *channel = channel_profiles; channel->name; channel++) {
        if (!channel->api_root)
            continue;
        if (last.len)
            strs_push(&lint->arena, &titles, last);
        last = str_from(channel->title);
    }
    return ARENA_CONCAT(&lint->arena, strs_join(&lint->arena, &titles, STR(", ")), STR(" and "),
                        last, why)
        .ptr;
}

void lint_ignored_setting(struct lint *lint)
{
    for (size_t i = 0; i < COUNT_OF(dependences); i++) {
        const struct dependence *dependence = &dependences[i];
        if (dependence->only_openclaw && lint->for_engine)
            continue;
        LINT_EACH (node, lint, dependence->paths) {
            const struct ast *culprit = dependence->culprit(lint, node);
            if (!culprit)
                continue;
            struct diag *diag = lint_report(lint, node, "%s is ignored: %s",
                                            lint_quote_key(lint, node), reason(lint, dependence));
            if (culprit != node)
                lint_also(lint, diag, culprit, "because of this");
        }
    }
}
