/* One of the manifest's MCP servers, as a source of tools. Trusted turns share a session with it,
 * which also supplies the list of tools. */
#ifndef OCL_TOOLS_MCP_SOURCE_H
#define OCL_TOOLS_MCP_SOURCE_H

#include "engine/tools/tool.h"

/* For manifest.mcp_servers[index]. It lasts as long as the worker, and starts nothing yet. */
struct tool_source *mcp_source_new(struct tool_host *host, uint32_t index);

#endif
