/* The endpoints for programs: health, OpenAI's API and the bridge. */
#ifndef OCL_GATEWAY_API_MOUNT_H
#define OCL_GATEWAY_API_MOUNT_H

#include "engine/gateway/http/router.h"

struct bridge {
    struct intake *intake;
    const struct accounts *accounts;
};

struct dispatcher;

void api_mount(struct router *router, struct dispatcher *dispatcher, struct bridge *bridge);

void health_alive(const struct api_call *call);
void health_ready(const struct api_call *call);
void completions_create(const struct api_call *call);
void responses_create(const struct api_call *call);
void models_list(const struct api_call *call);
void models_retrieve(const struct api_call *call);
void bridge_inbound(const struct api_call *call);

#endif
