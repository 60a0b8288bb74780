#include "engine/gateway/api/mount.h"

static const struct api_endpoint on_dispatcher[] = {
    {"GET", "/healthz", ACCESS_ANYONE, health_alive},
    {"GET", "/readyz", ACCESS_ANYONE, health_ready},
    {"POST", "/v1/chat/completions", ACCESS_OPERATOR, completions_create},
    {"POST", "/v1/responses", ACCESS_OPERATOR, responses_create},
    {"GET", "/v1/models", ACCESS_OPERATOR, models_list},
    {"GET", "/v1/models/*", ACCESS_OPERATOR, models_retrieve},
    {0},
};

static const struct api_endpoint on_bridge[] = {
    {"POST", "/v1/inbound", ACCESS_BRIDGE, bridge_inbound},
    {0},
};

void api_mount(struct router *router, struct dispatcher *dispatcher, struct bridge *bridge)
{
    router_mount(router, on_dispatcher, dispatcher);
    router_mount(router, on_bridge, bridge);
}
