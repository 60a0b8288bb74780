/* One layer of tool policy: an allow list and a deny list, of names, groups and patterns. */
#ifndef OCL_LOWER_POLICY_H
#define OCL_LOWER_POLICY_H

#include "compiler/lower/lower.h"
#include "stdlib/prelude/tools.h"

/* A list of the config, with the built-in tools that it reaches. */
struct tool_list {
    struct strs entries; /* folded, and none blank */
    uint64_t by_name;    /* or by an alias or a pattern */
    uint64_t by_group;
    uint64_t by_plugin;         /* its id, or group:plugins */
    uint64_t by_plugin_pattern; /* a pattern that fits either of those */
};

struct layer {
    bool restricts; /* if not, all is allowed that is not denied */
    const struct tool_list *allow;
    const struct tool_list *also_allow;
    const struct tool_list *deny;
};

/* Never NULL: an absent list is empty. */
const struct tool_list *tool_list_at(struct lowering *lowering, struct ast *list);
/* Adds a folded entry. */
void tool_list_add(struct lowering *lowering, struct tool_list *list, struct str entry);
uint64_t tool_list_reach(const struct tool_list *list);

/* From an object's allow, alsoAllow and deny. */
struct layer layer_at(struct lowering *lowering, struct ast *policy);

uint64_t layer_tools(const struct layer *layer);
/* For a script skill, by its folded name. */
bool layer_denies_skill(const struct layer *layer, struct str name);
bool layer_allows_skill(const struct layer *layer, struct str name);

/* Whether a layer lets through any of an MCP server's tools, whose names start with the prefix. If
 * only some, the filter says which; otherwise it is left empty. */
bool layer_allows_server(struct lowering *lowering, const struct layer *layer, struct str prefix,
                         struct tool_filter *filter);

/* "<name>__" for a member of mcp.servers, or empty if it is switched off. */
struct str mcp_prefix(struct lowering *lowering, struct ast *server);

#endif
