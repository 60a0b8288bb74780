/* Turns the tools that an MCP server lists into ones that every model provider takes. One that a
 * provider refuses would fail each turn of the agent. */
#ifndef OCL_TOOLS_MCP_LISTING_H
#define OCL_TOOLS_MCP_LISTING_H

#include "engine/tools/tool.h"

/* Fills *spec, in the arena, from an entry of tools/list, which it may change. False if the tool
 * is not to be offered. Its name differs from those of the tools so far. */
MUST_USE bool mcp_listing_read(const struct mcp_server *config, struct json_object *entry,
                               const struct tools *so_far, struct arena *arena,
                               struct tool_spec *spec);

#endif
