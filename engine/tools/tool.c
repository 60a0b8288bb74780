#include "engine/tools/tool.h"

const struct tool *const built_in_tools[] = {
#define TOOL(name) &name##_tool,
#include "engine/tools/tools.def"
#undef TOOL
    NULL,
};

const struct tool *tool_find_built_in(struct str name)
{
    const struct tool *const *tool = built_in_tools;
    while (*tool && !str_eq((*tool)->spec->name, name))
        tool++;
    return *tool;
}

void tool_stop_leftovers(struct tool_host *host, struct str turn)
{
    for (const struct tool *const *tool = built_in_tools; *tool; tool++) {
        if ((*tool)->stop_leftovers)
            (*tool)->stop_leftovers(host, turn);
    }
}
