/* GET /healthz and /readyz. */
#include "engine/api/endpoint.h"

#include "engine/core/database.h"
#include "engine/gateway/dispatcher.h"

void health_alive(const struct api_call *call)
{
    http_answer_json(call->http, 200, STR("{\"ok\":true}"));
}

void health_ready(const struct api_call *call)
{
    const char *reason = dispatcher_refuses_all(call->gateway->dispatcher);
    if (!reason && call->gateway->database && !database_healthy(call->gateway->database))
        reason = "messages cannot be stored";
    if (reason)
        http_refuse(call->http, 503, "not_ready", "%s", reason);
    else
        http_answer_json(call->http, 200, STR("{\"ready\":true}"));
}
