/* Entries of a tool policy that match no tool. Lowering checks an agent's exact list. */
#include "compiler/lint/names.h"
#include "compiler/lint/tool_entries.h"
#include "stdlib/prelude/schema/known.h"

#define PLACES                                                                                     \
    "channels.*.@accounts.groups|guilds|channels|teams|rooms|direct.* "                            \
    "channels.*.@accounts.guilds|teams.*.channels.*"

struct vocabulary {
    struct lint *lint;
    struct map declared; /* the skills' folded names, and the MCP servers' prefixes */
    bool is_open;
};

static bool pattern_fits(const struct tool_list *entry, const char *words)
{
    struct layer layer = {.deny = entry};
    for (struct str rest = str_from(words), word; rest.len;) {
        str_cut(rest, '|', &word, &rest);
        if (layer_denies_skill(&layer, word))
            return true;
    }
    return false;
}

/* A channel may bring tools, which are named after it. */
static bool is_known(const struct vocabulary *vocabulary, const struct tool_list *entry)
{
    struct str name = entry->entries.items[0];
    struct str family;
    struct str rest;
    const char *server_end = str_find(name, STR("__"));
    str_cut(name, '_', &family, &rest);
    if (tool_list_reach(entry) || entry->by_plugin_pattern || str_is(name, MCP_PLUGIN) ||
        map_get(&vocabulary->declared, name) || names_is_channel(family) ||
        paths_lists(STR(KNOWN_TOOL_FAMILIES), family) || pattern_fits(entry, KNOWN_TOOLS) ||
        paths_lists(STR(KNOWN_TOOL_GROUPS), name))
        return true;
    if (server_end && map_get(&vocabulary->declared,
                              str_first(name, (size_t)(server_end - name.ptr) + strlen("__"))))
        return true;
    return str_contains(name, STR("*")) && vocabulary->declared.count;
}

static struct str nearest(const struct lint *lint, struct str name)
{
    const struct tool_alias *alias = tool_alias_named(name);
    if (alias)
        return alias->tools & SHELL_TOOLS ? STR("group:runtime") : STR("group:fs");
    if (str_is(name, "image")) /* what OpenClaw called it before */
        return STR("view_image");
    struct suggestion suggestion = {.typed = name};
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (lint->for_engine || !(builtin_tools[id].traits & ONLY_ENGINE))
            suggest_consider(&suggestion, builtin_tools[id].name);
    }
    names_consider(&suggestion, KNOWN_TOOL_GROUPS "|" KNOWN_TOOLS);
    return suggestion.best;
}

static void check_entry(const struct vocabulary *vocabulary, const struct ast *node)
{
    struct lint *lint = vocabulary->lint;
    struct tool_list entry = tool_entry(lint, node);
    if (!entry.entries.count || is_known(vocabulary, &entry))
        return;
    struct str name = entry.entries.items[0];
    bool wants_likely = vocabulary->is_open || diags_want_hints(lint->diags);
    struct str likely = wants_likely ? nearest(lint, name) : STR("");
    if (vocabulary->is_open && !likely.len && !str_starts_with(name, STR("group:")))
        return;
    struct diag *diag =
        lint_report(lint, node, "%s matches no tool, so it %s nothing", lint_quote(lint, node),
                    str_is(ast_key(node->parent), "deny") ? "denies" : "allows");
    diag_suggest(lint->diags, diag, likely);
}

static void check_policies(const struct vocabulary *vocabulary, const struct nodes *policies)
{
    struct nodes entries =
        paths_find_from(&vocabulary->lint->arena, policies, "allow|alsoAllow|deny.*");
    VEC_EACH (entry, &entries)
        check_entry(vocabulary, *entry);
}

void lint_unknown_tool(struct lint *lint)
{
    struct vocabulary vocabulary = {.lint = lint, .is_open = names_are_open(lint)};
    VEC_EACH (agent, &lint->program->agents) {
        VEC_EACH (skill, &(*agent)->manifest.skills)
            map_put(&vocabulary.declared, unicode_fold(&lint->arena, skill->name), skill);
    }
    LINT_EACH (server, lint, "@mcp_server") {
        struct str name = route_agent_id(&lint->arena, ast_key(server));
        map_put(&vocabulary.declared, arena_printf(&lint->arena, "%s__", name.ptr), server);
    }
    struct nodes places = lint_find(lint, PLACES);
    struct nodes of_places = paths_find_from(&lint->arena, &places, "tools toolsBySender.*");
    struct nodes of_agents = lint_find(lint, "@tool_policy");
    check_policies(&vocabulary, &of_agents);
    check_policies(&vocabulary, &of_places);
    map_release(&vocabulary.declared);
}
