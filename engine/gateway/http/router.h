/* The gateway's HTTP interface: which endpoint takes a request, and who may call it. */
#ifndef OCL_GATEWAY_HTTP_ROUTER_H
#define OCL_GATEWAY_HTTP_ROUTER_H

#include "engine/gateway/http/endpoint.h"
#include "engine/gateway/runtime/runtime.h"
#include "engine/os/rate_limit.h"

struct endpoint_mount {
    const struct api_endpoint *endpoints;
    void *part;
};

struct router {
    struct runtime *runtime;
    struct accounts *accounts; /* for their webhooks */
    VEC(struct endpoint_mount) mounts;
    struct http_server *server;
    struct http_server *control; /* on a socket that only the engine's own user can open */
    struct rate_limit addresses; /* of callers who have no token */
};

/* The control socket is made in the folder of state_fd. NULL on failure. */
struct router *router_open(struct runtime *runtime, struct accounts *accounts, int state_fd,
                           struct error *error);
/* Accepts NULL. */
void router_close(struct router *router);
/* Adds a list of endpoints that ends with an empty one. Their handlers get the part. */
void router_mount(struct router *router, const struct api_endpoint *endpoints, void *part);
void router_reload(struct router *router);

struct str router_address(const struct router *router, struct arena *arena);
/* Whether an answer is still on its way out. */
bool router_busy(const struct router *router);

#endif
