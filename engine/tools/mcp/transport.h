/* Carries JSON-RPC messages to an MCP server and back. */
#ifndef OCL_TOOLS_MCP_TRANSPORT_H
#define OCL_TOOLS_MCP_TRANSPORT_H

#include "engine/sandbox/request.h"
#include "engine/tools/host.h"

#define MCP_MESSAGE_MAX_BYTES (8 * MIB)

/* Error codes for the answers that a transport makes up when the server's does not come. */
enum { MCP_UNDELIVERED = -32090, MCP_SESSION_EXPIRED = -32091 };

enum mcp_stage {
    MCP_OPENING, /* starts a new session */
    MCP_OPENED,  /* must arrive before whatever is sent next */
    MCP_OPEN,
};

struct mcp_outgoing {
    int64_t id; /* 0 unless it is a request */
    enum mcp_stage stage;
    struct str version; /* of the protocol, once it is agreed */
    struct str json;
};

/* The hooks may only take note: they must not call the transport. */
struct mcp_peer {
    struct tool_host *host;
    uint32_t index; /* in manifest.mcp_servers */
    struct process_owner caller;
    void (*on_message)(struct mcp_peer *peer, struct str json);
    /* Nothing more will come. remarks is what the server last logged, for the operator. */
    void (*on_end)(struct mcp_peer *peer, struct str cause, struct str remarks);
};

struct mcp_transport {
    /* The message is copied. */
    void (*send)(struct mcp_transport *transport, const struct mcp_outgoing *message);
    /* Optional: no more is wanted for this request. */
    void (*forget)(struct mcp_transport *transport, int64_t id);
    void (*close)(struct mcp_transport *transport);
};

static inline const struct mcp_server *mcp_peer_config(const struct mcp_peer *peer)
{
    return &peer->host->launch->manifest.mcp_servers.items[peer->index];
}

/* Each borrows the peer. NULL on failure. */
struct mcp_transport *mcp_stdio_open(struct mcp_peer *peer, struct error *error);
struct mcp_transport *mcp_http_open(struct mcp_peer *peer, struct error *error);

#endif
