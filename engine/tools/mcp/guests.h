/* The sessions that guests have with one MCP server. A server may remember what it is told, so each
 * conversation gets a process or an HTTP session of its own. */
#ifndef OCL_TOOLS_MCP_GUESTS_H
#define OCL_TOOLS_MCP_GUESTS_H

#include "engine/tools/mcp/session.h"

enum { MCP_GUEST_SESSIONS = 8 };

struct mcp_slot {
    struct str conversation;
    struct mcp_session *session; /* NULL if the slot is free */
    int64_t used_ms;
    struct timer idle;
};

/* Set up by filling in the first two. It must not move. */
struct mcp_guests {
    struct tool_host *host;
    uint32_t index;
    bool tools_changed; /* not acted on: a guest must not shape what others are offered */
    struct mcp_slot slots[MCP_GUEST_SESSIONS];
};

/* If need be, ends the session that has been idle longest. NULL if all are busy. */
struct mcp_session *mcp_guests_session(struct mcp_guests *guests, const struct turn_request *turn);

#endif
