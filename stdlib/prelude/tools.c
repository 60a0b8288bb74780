#include "stdlib/prelude/tools.h"

#include "stdlib/base/macros.h"

#include <assert.h>

static_assert(TOOL_COUNT < 64, "a set of tools is one word");

const struct builtin_tool builtin_tools[TOOL_COUNT] = {
#define TOOL(id, name, ...) {STR_INIT(name), __VA_ARGS__},
#include "stdlib/prelude/tools.def"
#undef TOOL
};

static const struct tool_alias aliases[] = {
    {"bash", TOOL_BIT(TOOL_EXEC), false},
    {"apply-patch", TOOL_BIT(TOOL_APPLY_PATCH), false},
    {"cron", TOOL_BIT(TOOL_AUTOMATIONS), false},
    {"shell", SHELL_TOOLS, true},
    {"file_access", TOOL_BIT(TOOL_READ) | TOOL_BIT(TOOL_WRITE) | TOOL_BIT(TOOL_EDIT), true},
};

static const struct tool_profile profiles[] = {
    {"minimal", 0, "session_status"},
    {"coding", IN_CODING, MCP_PLUGIN},
    {"messaging", IN_MESSAGING, MCP_PLUGIN},
    {"full", 0, "*"},
};

uint64_t tools_with(unsigned traits)
{
    uint64_t tools = 0;
    for (unsigned id = 0; id < TOOL_COUNT; id++)
        tools |= builtin_tools[id].traits & traits ? TOOL_BIT(id) : 0;
    return tools;
}

uint64_t tools_allowed_by(uint64_t listed)
{
    return listed & TOOL_BIT(TOOL_WRITE) ? listed | tools_with(COMES_WITH_WRITE) : listed;
}

const struct tool_alias *tool_alias_named(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (str_is(name, aliases[i].name))
            return &aliases[i];
    }
    return NULL;
}

const struct tool_profile *tool_profile_named(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        if (str_is(name, profiles[i].name))
            return &profiles[i];
    }
    return NULL;
}
