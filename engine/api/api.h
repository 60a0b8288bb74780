/* The gateway's HTTP interface: which endpoint takes a request, and who may call it. */
#ifndef OCL_API_API_H
#define OCL_API_API_H

#include "engine/gateway/gateway.h"
#include "engine/gateway/rate_limit.h"

struct api {
    struct gateway *gateway;
    struct http_server *server;
    struct http_server *control; /* on a socket that only the engine's own user can open */
    struct rate_limit addresses; /* of callers who have no token */
};

/* NULL on failure. */
struct api *api_open(struct gateway *gateway, struct error *error);
/* Accepts NULL. */
void api_close(struct api *api);
void api_reload(struct api *api);

struct str api_address(const struct api *api, struct arena *arena);
/* Whether an answer is still on its way out. */
bool api_busy(const struct api *api);

#endif
