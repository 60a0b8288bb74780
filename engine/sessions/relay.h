/* A store that a worker reaches through the gateway, which alone has the URL and knows whose keys
 * the worker may touch. */
#ifndef OCL_SESSIONS_RELAY_H
#define OCL_SESSIONS_RELAY_H

#include "engine/sessions/backend.h"
#include "engine/wire/link.h"

/* The worker's end. */
struct backend *relay_open(struct link *gateway);
void relay_deliver(struct backend *interface, const struct store_reply *reply);

/* The gateway's end. The link must stay open until the backend is closed. */
void relay_serve(struct backend *backend, struct link *worker, const struct store_request *request,
                 struct store_fence fence);
void relay_refuse(struct link *worker, const struct store_request *request, struct str why);

#endif
