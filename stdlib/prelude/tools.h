/* The built-in tools, with the groups, profiles and aliases that a policy may name them by. */
#ifndef OCL_PRELUDE_TOOLS_H
#define OCL_PRELUDE_TOOLS_H

#include "stdlib/base/str.h"

#define PLUGINS_GROUP "group:plugins"
#define MCP_PLUGIN "bundle-mcp"

enum tool_id {
#define TOOL(id, ...) TOOL_##id,
#include "stdlib/prelude/tools.def"
#undef TOOL
    TOOL_COUNT,
};

/* A set of tools is a uint64_t with one bit for each. */
#define TOOL_BIT(id) ((uint64_t)1 << (id))
#define ALL_TOOLS (TOOL_BIT(TOOL_COUNT) - 1)
#define SHELL_TOOLS (TOOL_BIT(TOOL_EXEC) | TOOL_BIT(TOOL_PROCESS))
#define MEMORY_TOOLS                                                                               \
    (TOOL_BIT(TOOL_MEMORY_SEARCH) | TOOL_BIT(TOOL_MEMORY_GET) | TOOL_BIT(TOOL_MEMORY_STORE))

enum tool_trait {
    IN_CODING = 1 << 0, /* the profiles */
    IN_MESSAGING = 1 << 1,
    IN_OPENCLAW_GROUP = 1 << 2,
    IN_SANDBOX = 1 << 3, /* the default lists of tools.sandbox.tools */
    DENIED_IN_SANDBOX = 1 << 4,
    WRITES_FILES = 1 << 5,
    ONLY_ENGINE = 1 << 6,
    ONLY_OPENCLAW = 1 << 7,
    READS_FILES = 1 << 8,
    NEEDS_SHELL = 1 << 9, /* what is prepared for an agent only if one of its tools needs it */
    NEEDS_BROWSER = 1 << 10,
    NEEDS_SEARCH_ENGINE = 1 << 11,
    NEEDS_GITHUB = 1 << 12,
    NEEDS_EMBEDDINGS = 1 << 13,
    NEEDS_MEMORY_INDEX = 1 << 14,
    READS_MEMORY = 1 << 15,
    WRITES_MEMORY = 1 << 16,
    COMES_WITH_WRITE = 1 << 17, /* a list that allows write allows it too */
    SESSION_TOOL = IN_CODING | IN_MESSAGING | IN_OPENCLAW_GROUP | IN_SANDBOX,
};

struct builtin_tool {
    struct str name;
    const char *group;
    const char *plugin;
    unsigned traits;
};

struct tool_alias {
    const char *name;
    uint64_t tools;
    bool only_engine;
};

struct tool_profile {
    const char *name;
    unsigned traits;     /* of which a member has one */
    const char *entries; /* what else it allows, as an entry of a policy */
};

extern const struct builtin_tool builtin_tools[TOOL_COUNT];

/* Those that have any of these traits. */
uint64_t tools_with(unsigned traits);
/* Those that a list allows by naming these. */
uint64_t tools_allowed_by(uint64_t listed);

/* NULL if there is none. */
const struct tool_alias *tool_alias_named(struct str name);
const struct tool_profile *tool_profile_named(struct str name);

#endif
