#include "engine/gateway/webchat/mount.h"

static const struct api_endpoint on_dispatcher[] = {
    /* The page judges for itself: with a 401, it asks for the token. */
    {"GET", "/chat", ACCESS_ANYONE, webchat_page},
    {"GET", "/chat/history", ACCESS_VISITOR, webchat_history},
    {0},
};

static const struct api_endpoint on_intake[] = {
    {"POST", "/chat/messages", ACCESS_VISITOR, webchat_message},
    {0},
};

void webchat_mount(struct router *router, struct dispatcher *dispatcher, struct intake *intake)
{
    router_mount(router, on_dispatcher, dispatcher);
    router_mount(router, on_intake, intake);
}
