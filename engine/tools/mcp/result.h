/* What an MCP tool returns, as a model gets it. */
#ifndef OCL_TOOLS_MCP_RESULT_H
#define OCL_TOOLS_MCP_RESULT_H

#include "engine/tools/tool.h"

/* Ends the run with the result of tools/call. */
void mcp_result_deliver(struct tool_run *run, struct json_object *result);

#endif
