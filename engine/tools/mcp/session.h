/* One conversation with an MCP server. It connects when the first request comes, and again after
 * the server has crashed or hung. A request that the server may have begun is never sent again. */
#ifndef OCL_TOOLS_MCP_SESSION_H
#define OCL_TOOLS_MCP_SESSION_H

#include "engine/sandbox/request.h"
#include "engine/tools/host.h"

struct json_object;
struct mcp_session;
struct mcp_request;

/* Called once, from the loop, with the result or else the cause. The request is gone by then. On
 * success it may make further requests. It must not cancel one, or free the session. */
typedef void mcp_done(void *context, struct json_object *result, struct str cause);

/* For manifest.mcp_servers[index]. Sets *tools_changed whenever the server says that they have. */
struct mcp_session *mcp_session_new(struct tool_host *host, uint32_t index,
                                    struct process_owner caller, bool *tools_changed);
bool mcp_session_busy(const struct mcp_session *session);
/* Stops the server. It must not be busy. */
void mcp_session_free(struct mcp_session *session);

/* params is a JSON object, and is copied. It fails after the server's time limit. */
struct mcp_request *mcp_request_start(struct mcp_session *session, const char *method,
                                      struct str params, mcp_done *done, void *context);
/* Tells the server, and never calls back. */
void mcp_request_cancel(struct mcp_request *request);

#endif
