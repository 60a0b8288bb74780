/* WebChat's endpoints. */
#ifndef OCL_GATEWAY_WEBCHAT_MOUNT_H
#define OCL_GATEWAY_WEBCHAT_MOUNT_H

#include "engine/gateway/http/router.h"

struct dispatcher;

void webchat_mount(struct router *router, struct dispatcher *dispatcher, struct intake *intake);

void webchat_page(const struct api_call *call);
void webchat_history(const struct api_call *call);
void webchat_message(const struct api_call *call);

#endif
