/* Which tools an agent has: those that pass every layer of policy, or those that it lists. */
#include "compiler/diagnostics/suggest.h"
#include "compiler/lower/policy.h"

enum { MAX_LAYERS = 7 };

/* The layers for one kind of session on one model. */
struct stack {
    struct layer layers[MAX_LAYERS];
    unsigned count;
    uint64_t tools; /* the built-in ones that pass */

    /* OpenClaw loads a plugin's tool only if some allow list asks for it, or none has an entry. */
    bool has_entries;
    uint64_t asked_for;
    uint64_t unloaded;
};

static void push(struct stack *stack, struct layer layer)
{
    stack->layers[stack->count++] = layer;
    stack->tools &= layer_tools(&layer);
    stack->has_entries |= layer.allow->entries.count || layer.also_allow->entries.count;
    stack->asked_for |= layer.allow->by_name | layer.allow->by_plugin | layer.also_allow->by_name |
                        layer.also_allow->by_plugin;
    stack->unloaded |= layer.deny->by_plugin_pattern;
}

static struct ast *own_or_global(struct ast *own, struct ast *global, const char *path)
{
    return ast_or(ast_at(own, path), ast_at(global, path));
}

static void push_profile(struct lowering *lowering, struct stack *stack, struct ast *own,
                         struct ast *global)
{
    const struct tool_profile *profile =
        tool_profile_named(ast_str(own_or_global(own, global, "profile")));
    if (!profile)
        return;
    struct tool_list *members = lower_recall(lowering, profile, STR(""));
    if (!members) {
        members = ARENA_NEW(lowering->arena, struct tool_list);
        members->by_name = tools_with(profile->traits);
        tool_list_add(lowering, members, str_from(profile->entries));
        lower_remember(lowering, profile, STR(""), members);
    }
    push(stack, (struct layer){true, members,
                               tool_list_at(lowering, own_or_global(own, global, "alsoAllow")),
                               tool_list_at(lowering, NULL)});
}

static void push_lists(struct lowering *lowering, struct stack *stack, struct ast *policy)
{
    struct layer layer = layer_at(lowering, policy);
    push(stack, layer);
    if (layer.also_allow->entries.count)
        stack->asked_for = ALL_TOOLS;
}

static void push_sandbox(struct lowering *lowering, struct stack *stack, struct ast *own,
                         struct ast *global)
{
    struct ast *allow = own_or_global(own, global, "sandbox.tools.allow");
    struct ast *deny = own_or_global(own, global, "sandbox.tools.deny");
    struct layer layer = {
        .allow = tool_list_at(lowering, allow),
        .also_allow = tool_list_at(lowering, own_or_global(own, global, "sandbox.tools.alsoAllow")),
        .deny = tool_list_at(lowering, deny),
    };
    uint64_t named = layer.allow->by_name | layer.allow->by_group | layer.also_allow->by_name |
                     layer.also_allow->by_group;
    if (!deny)
        stack->tools &= ~(tools_with(DENIED_IN_SANDBOX) & ~named);
    if (!allow) {
        struct tool_list *usual = ARENA_NEW(lowering->arena, struct tool_list);
        usual->by_name = tools_with(IN_SANDBOX);
        layer.allow = usual;
        stack->has_entries = true;
    }
    layer.restricts = !allow || layer.allow->entries.count;
    if (!layer.restricts)
        layer.also_allow = layer.allow;
    else
        stack->asked_for |= named;
    push(stack, layer);
}

static struct ast *policy_for_model(struct ast *tools, const struct listed_model *model)
{
    struct ast *found = NULL;
    AST_EACH (policy, ast_get(tools, "byProvider")) {
        struct str provider;
        struct str id;
        bool names_model = str_cut(unicode_trim(ast_key(policy)), '/', &provider, &id);
        if (!str_eq_ascii_nocase(provider, model->provider))
            continue;
        if (names_model && str_eq_ascii_nocase(id, model->id))
            return policy;
        found = names_model ? found : policy;
    }
    return found;
}

static void stack_policy(struct lowering *lowering, const struct agent *agent,
                         const struct listed_model *model, bool sandboxed, struct stack *stack)
{
    struct ast *global = ast_get(lowering->root, "tools");
    struct ast *own = ast_get(agent->node, "tools");
    struct ast *global_for_model = policy_for_model(global, model);
    struct ast *own_for_model = policy_for_model(own, model);
    push_profile(lowering, stack, own, global);
    push_profile(lowering, stack, own_for_model, global_for_model);
    push_lists(lowering, stack, global);
    push_lists(lowering, stack, global_for_model);
    push_lists(lowering, stack, own);
    push_lists(lowering, stack, own_for_model);

    /* The sandbox that the engine adds unasked removes no tool. */
    struct str mode = ast_str(lower_inherited(lowering, agent, "sandbox.mode"));
    if (sandboxed && mode.len && !str_is(mode, "off"))
        push_sandbox(lowering, stack, own, global);
    if (sandboxed && agent->manifest.sandbox.workspace_access == WORKSPACE_READ_ONLY)
        stack->tools &= ~tools_with(WRITES_FILES);

    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        bool wanted = !stack->has_entries || stack->asked_for & TOOL_BIT(id);
        if (builtin_tools[id].plugin && (!wanted || stack->unloaded & TOOL_BIT(id)))
            stack->tools &= ~TOOL_BIT(id);
    }
    if (!ast_get(agent->node, "github"))
        stack->tools &= ~tools_with(NEEDS_GITHUB);
}

static void stack_exact_list(struct lowering *lowering, const struct agent *agent,
                             struct stack *stack)
{
    struct layer layer = {
        .restricts = true,
        .allow = tool_list_at(lowering, ast_get(agent->node, "tools")),
        .also_allow = tool_list_at(lowering, NULL),
        .deny = tool_list_at(lowering, ast_at(lowering->root, "tools.deny")),
    };
    push(stack, layer);
    stack->tools = tool_list_reach(layer.allow) | (agent->nested ? MEMORY_TOOLS : 0);
    stack->tools &= ~tool_list_reach(layer.deny);
}

static struct stack stack_for(struct lowering *lowering, const struct agent *agent,
                              const struct listed_model *model, bool sandboxed)
{
    struct stack stack = {.tools = ALL_TOOLS};
    struct ast *own = ast_get(agent->node, "tools");
    if (ast_is(own, AST_ARRAY) || (agent->nested && !own))
        stack_exact_list(lowering, agent, &stack);
    else
        stack_policy(lowering, agent, model, sandboxed, &stack);
    stack.tools &= ~tools_with(lowering->for_engine ? ONLY_OPENCLAW : ONLY_ENGINE);
    bool cannot_run =
        sandboxed
            ? agent->manifest.sandbox.runtime == RUNTIME_UNSUPPORTED
            : str_is(ast_str(own_or_global(own, ast_get(lowering->root, "tools"), "exec.host")),
                     "sandbox");
    if (lowering->for_engine && cannot_run)
        stack.tools &= ~SHELL_TOOLS;
    return stack;
}

/* Adds the layers' filters for the server's tools, unless some layer lets none of them through. */
static bool filter_server(struct lowering *lowering, const struct stack *stack, struct str prefix,
                          struct mcp_server *server)
{
    for (unsigned i = 0; i < stack->count; i++) {
        struct tool_filter filter;
        if (!layer_allows_server(lowering, &stack->layers[i], prefix, &filter))
            return false;
        if (filter.allow.count || filter.deny.count)
            *VEC_PUSH(lowering->arena, &server->filters) = filter;
    }
    return true;
}

static bool denies_skill(const struct stack *stack, struct str name)
{
    for (unsigned i = 0; i < stack->count; i++) {
        if (layer_denies_skill(&stack->layers[i], name))
            return true;
    }
    return false;
}

static struct strs tool_names(struct lowering *lowering, const struct agent *agent,
                              const struct stack *stack, uint64_t withheld)
{
    struct strs names = {0};
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (stack->tools & ~withheld & TOOL_BIT(id))
            strs_push(lowering->arena, &names, builtin_tools[id].name);
    }
    VEC_EACH (skill, &agent->manifest.skills) {
        if (agent->manifest.sandbox.runtime != RUNTIME_UNSUPPORTED &&
            !denies_skill(stack, unicode_fold(lowering->arena, skill->name)))
            strs_push(lowering->arena, &names, skill->name);
    }
    AST_EACH (node, ast_at(lowering->root, "mcp.servers")) {
        struct mcp_server unused = {0};
        struct str prefix = mcp_prefix(lowering, node);
        if (prefix.len && filter_server(lowering, stack, prefix, &unused))
            strs_push(lowering->arena, &names, arena_printf(lowering->arena, "%s*", prefix.ptr));
    }
    return names;
}

static struct strs prefixed(struct lowering *lowering, struct str prefix, struct ast *patterns)
{
    struct strs full = {0};
    AST_EACH (pattern, patterns)
        strs_push(
            lowering->arena, &full,
            arena_printf(lowering->arena, "%s%s", prefix.ptr, lower_folded(lowering, pattern).ptr));
    return full;
}

static void lower_server(struct lowering *lowering, struct ast *node, struct str prefix,
                         struct mcp_server *server)
{
    struct ast *url = ast_get(node, "url");
    server->name = str_first(prefix, prefix.len - strlen("__"));
    server->command = lower_text(lowering, ast_get(node, "command"));
    server->cwd = lower_path(lowering, ast_get(node, "cwd"));
    /* Hosted servers put their key in the path, where nothing tells it from the rest. */
    server->url.secret = lower_secret(lowering, url);
    server->timeout_ms = lower_u32(ast_get(node, "requestTimeoutMs"), 1, DEFAULT_MCP_TIMEOUT_MS);
    AST_EACH (arg, ast_get(node, "args"))
        strs_push(lowering->arena, &server->args, lower_secret(lowering, arg));
    lower_named_secrets(lowering, ast_get(node, "env"), &server->env);
    lower_named_secrets(lowering, ast_get(node, "headers"), &server->headers);
    struct tool_filter own = {prefixed(lowering, prefix, ast_at(node, "toolFilter.include")),
                              prefixed(lowering, prefix, ast_at(node, "toolFilter.exclude"))};
    if (own.allow.count || own.deny.count)
        *VEC_PUSH(lowering->arena, &server->filters) = own;
}

/* A server that both kinds of session have gets the filters of the narrower. */
static void lower_servers(struct lowering *lowering, struct agent *agent, const struct stack *usual,
                          const struct stack *main_session)
{
    AST_EACH (node, ast_at(lowering->root, "mcp.servers")) {
        struct str prefix = mcp_prefix(lowering, node);
        struct mcp_server server = {0};
        if (!prefix.len)
            continue;
        if (!filter_server(lowering, usual, prefix, &server)) {
            server = (struct mcp_server){0};
            if (!filter_server(lowering, main_session, prefix, &server))
                continue;
        }
        lower_server(lowering, node, prefix, &server);
        *VEC_PUSH(lowering->arena, &agent->manifest.mcp_servers) = server;
    }
}

static struct strs withheld_from_fallback(struct lowering *lowering, const struct agent *agent,
                                          const struct listed_model *model)
{
    struct strs withheld = {0};
    const struct manifest *manifest = &agent->manifest;
    struct stack stack = stack_for(lowering, agent, model, manifest->sandbox.mode == SANDBOX_ALL);
    struct strs allowed = tool_names(lowering, agent, &stack, 0);
    AUTO(map_release) struct map settled = {0};
    VEC_EACH (name, &allowed)
        map_put(&settled, *name, name);
    VEC_EACH (name, &manifest->main_tools) {
        if (!map_get(&settled, *name))
            strs_push(lowering->arena, &withheld, *name);
    }
    return withheld;
}

/* In an exact list, a name that means nothing is a tool that the agent silently lacks. */
static void check_exact_names(struct lowering *lowering, const struct agent *agent)
{
    struct ast *list = ast_get(agent->node, "tools");
    AST_EACH (item, ast_is(list, AST_ARRAY) ? list : NULL) {
        struct tool_list one = {0};
        struct str name = lower_folded(lowering, item);
        tool_list_add(lowering, &one, name);
        if (tool_list_reach(&one) & ~tools_with(ONLY_OPENCLAW) || str_contains(name, STR("__")) ||
            str_is(name, MCP_PLUGIN) ||
            lower_recall(lowering, &lowering->skill_names, ast_str(item)))
            continue;
        struct diag *diag =
            lower_warning(lowering, "unknown-tool", item, "the engine has no tool %s",
                          diag_quote(lowering->diags, item));
        struct suggestion suggestion = {.typed = name};
        suggest_consider(&suggestion, STR("shell"));
        suggest_consider(&suggestion, STR("file_access"));
        for (unsigned id = 0; id < TOOL_COUNT; id++) {
            if (!(builtin_tools[id].traits & ONLY_OPENCLAW))
                suggest_consider(&suggestion, builtin_tools[id].name);
        }
        if (diag)
            diag_suggest(lowering->diags, diag, suggestion.best);
    }
}

bool lower_has_tool_with(const struct manifest *manifest, unsigned traits)
{
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (builtin_tools[id].traits & traits &&
            team_has_tool(manifest, builtin_tools[id].name.ptr))
            return true;
    }
    return false;
}

void lower_tools(struct lowering *lowering, struct agent *agent)
{
    struct manifest *manifest = &agent->manifest;
    enum sandbox_mode mode = manifest->sandbox.mode;
    lower_skills(lowering, agent);
    check_exact_names(lowering, agent);

    const struct listed_model *primary = agent->listed_models.items;
    uint64_t withheld = agent->withheld_tools;
    struct stack usual = stack_for(lowering, agent, primary, mode != SANDBOX_OFF);
    struct stack main_session = usual;
    manifest->main_tools = manifest->tools = tool_names(lowering, agent, &usual, withheld);
    if (mode == SANDBOX_NON_MAIN) {
        main_session = stack_for(lowering, agent, primary, false);
        manifest->main_tools = tool_names(lowering, agent, &main_session, withheld);
    }
    lower_servers(lowering, agent, &usual, &main_session);
    VEC_EACH (listed, &agent->listed_models) {
        struct model *model = &manifest->models.items[listed - primary];
        if (!listed->takes_tools)
            model->withheld_tools = manifest->main_tools;
        else if (listed != primary)
            model->withheld_tools = withheld_from_fallback(lowering, agent, listed);
    }
}
