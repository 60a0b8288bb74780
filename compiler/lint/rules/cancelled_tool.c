/* Entries that allow a tool which another layer takes away again. */
#include "compiler/lint/tool_entries.h"

/* What one "tools" object takes away, by the first setting that does. */
struct removals {
    const struct ast *denied_by[TOOL_COUNT];
    const struct ast *unlisted_by[TOOL_COUNT];
};

static void blame(const struct ast **culprits, uint64_t tools, const struct ast *node)
{
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (tools & TOOL_BIT(id) && !culprits[id])
            culprits[id] = node;
    }
}

static struct removals removals_of(struct lint *lint, const struct ast *tools)
{
    struct removals removals = {0};
    AST_EACH (node, ast_get(tools, "deny")) {
        struct tool_list entry = tool_entry(lint, node);
        blame(removals.denied_by, tool_list_reach(&entry), node);
    }
    struct ast *allow = ast_get(tools, "allow");
    uint64_t allowed = tools_allowed_by(tool_entries_reach(lint, allow));
    if (ast_count(allow))
        blame(removals.unlisted_by, ~allowed, allow);
    return removals;
}

struct context {
    struct lint *lint;
    const struct agent *agent; /* NULL for the global lists */
    uint64_t granted;          /* to the agent, or to any */
    const struct removals *global;
    const struct removals *own;
};

struct cause {
    const struct ast *node;
    const char *text;
};

static struct cause sandbox_cause(const struct context *context, unsigned id)
{
    struct lint *lint = context->lint;
    const struct agent *agent = context->agent;
    struct ast *mode = agent ? lint_inherited(lint, agent, "sandbox.mode") : NULL;
    if (!mode || agent->manifest.sandbox.mode != SANDBOX_ALL)
        return (struct cause){0};
    if (builtin_tools[id].traits & WRITES_FILES &&
        agent->manifest.sandbox.workspace_access == WORKSPACE_READ_ONLY)
        return (struct cause){lint_inherited(lint, agent, "sandbox.workspaceAccess"),
                              "the sandbox's workspace is read-only"};
    if (builtin_tools[id].traits & IN_SANDBOX ||
        lint_own_or_global(lint, agent, "tools.sandbox.tools"))
        return (struct cause){0};
    return (struct cause){mode,
                          "a sandbox leaves it out, unless tools.sandbox.tools allows it too"};
}

static struct cause cause_of(const struct context *context, const struct ast *node, unsigned id)
{
    static const struct agent nobody;
    struct lint *lint = context->lint;
    const struct agent *agent = context->agent ? context->agent : &nobody;
    const struct ast *denial = context->own->denied_by[id];
    denial = denial ? denial : context->global->denied_by[id];
    if (denial)
        return (struct cause){denial, "it is also denied, and deny wins"};
    if (ast_is(ast_get(agent->node, "tools"), AST_ARRAY))
        return (struct cause){0};
    if (context->global->unlisted_by[id])
        return (struct cause){context->global->unlisted_by[id],
                              "the global allow list leaves it out"};

    struct ast *named = lint_own_or_global(lint, agent, "tools.profile");
    const struct tool_profile *profile = tool_profile_named(ast_str(named));
    if (profile && !str_is(ast_str(named), "full") && str_is(ast_key(node->parent), "allow") &&
        !(builtin_tools[id].traits & profile->traits) &&
        !lint_own_or_global(lint, agent, "tools.alsoAllow"))
        return (struct cause){named, "the profile leaves it out, and only alsoAllow widens that"};
    return sandbox_cause(context, id);
}

/* Whether some further setting may be what keeps the memory tools away. */
static bool has_other_say(const struct lint *lint, const struct agent *agent)
{
    return !ast_bool(lint_own_or_global(lint, agent, "memory.search.enabled"), true) ||
           ast_at(lint->root, "plugins.slots.memory") ||
           lint_own_or_global(lint, agent, "tools.byProvider") ||
           lint_own_or_global(lint, agent, "tools.sandbox.tools");
}

static void check_entry(const struct context *context, const struct ast *node)
{
    struct lint *lint = context->lint;
    struct tool_list entry = tool_entry(lint, node);
    uint64_t asked = tool_list_reach(&entry) & ~tools_with(ONLY_ENGINE | ONLY_OPENCLAW);
    /* The other groups and the patterns hold more tools than a policy is resolved for. */
    bool is_whole = entry.entries.count && !str_contains(entry.entries.items[0], STR("*")) &&
                    (!entry.by_group || paths_lists(STR("group:fs|group:memory|group:messaging"),
                                                    entry.entries.items[0]));
    if (!asked || !is_whole || asked & context->granted)
        return;
    unsigned id = (unsigned)__builtin_ctzll(asked);
    struct cause cause = cause_of(context, node, id);
    if (!cause.text && entry.by_group & MEMORY_TOOLS && context->agent &&
        str_is(ast_key(node->parent), "allow") && !has_other_say(lint, context->agent))
        cause.text = "the group does not load the memory plugin; allow memory_search by name";
    if (!cause.text)
        return;
    struct diag *diag = lint_report(
        lint, node, "%s is allowed here, but %s %s %s: %s", lint_quote(lint, node),
        lint_agent_name(lint, context->agent ? context->agent->number : NO_AGENT),
        context->agent ? "does not get" : "gets", builtin_tools[id].name.ptr, cause.text);
    lint_also(lint, diag, cause.node, "this takes it away");
}

static void check_lists(const struct context *context, const struct ast *tools)
{
    AST_EACH (node, ast_is(tools, AST_ARRAY) ? tools : ast_get(tools, "allow"))
        check_entry(context, node);
    AST_EACH (node, ast_get(tools, "alsoAllow"))
        check_entry(context, node);
}

void lint_cancelled_tool(struct lint *lint)
{
    struct ast *shared = ast_get(lint->root, "tools");
    struct removals global = removals_of(lint, shared);
    struct context everyone = {.lint = lint, .global = &global, .own = &global};
    VEC_EACH (agent, &lint->program->agents) {
        struct ast *tools = ast_get((*agent)->node, "tools");
        struct removals own = removals_of(lint, tools);
        struct context context = {lint, *agent, tools_of_agent(*agent), &global, &own};
        everyone.granted |= context.granted;
        check_lists(&context, tools);
    }
    check_lists(&everyone, shared);
}
