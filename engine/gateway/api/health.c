/* GET /healthz and /readyz. */
#include "engine/gateway/api/mount.h"

#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/state/sqlite/database.h"

void health_alive(const struct api_call *call)
{
    http_answer_json(call->http, 200, STR("{\"ok\":true}"));
}

void health_ready(const struct api_call *call)
{
    const char *reason = dispatcher_refuses_all(call->part);
    if (!reason && call->runtime->database && !database_healthy(call->runtime->database))
        reason = "messages cannot be stored";
    if (reason)
        http_refuse(call->http, 503, "not_ready", "%s", reason);
    else
        http_answer_json(call->http, 200, STR("{\"ready\":true}"));
}
