#include "compiler/lint/tool_entries.h"

struct tool_list tool_entry(struct lint *lint, const struct ast *node)
{
    struct tool_list list = {0};
    struct str entry = unicode_fold(&lint->arena, ast_str(node));
    if (entry.len && lint_is_known(node))
        tool_list_add(&lint->lowering, &list, entry);
    return list;
}

uint64_t tool_entries_reach(struct lint *lint, const struct ast *list)
{
    uint64_t tools = 0;
    AST_EACH (node, list) {
        struct tool_list entry = tool_entry(lint, node);
        tools |= tool_list_reach(&entry);
    }
    return tools;
}

uint64_t tools_of_agent(const struct agent *agent)
{
    uint64_t tools = 0;
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (strs_contain(&agent->manifest.main_tools, builtin_tools[id].name) ||
            strs_contain(&agent->manifest.tools, builtin_tools[id].name))
            tools |= TOOL_BIT(id);
    }
    return tools;
}
