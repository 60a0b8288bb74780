#include "engine/tools/web/web.h"

struct web *web_of(struct tool_host *host)
{
    if (!host->web) {
        host->web = ARENA_NEW(host->arena, struct web);
        host->web->http =
            guarded_http_new(host->arena, host->loop, &host->launch->manifest.web.private_hosts);
        TAILQ_INIT(&host->web->reading);
    }
    return host->web;
}
