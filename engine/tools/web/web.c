#include "engine/tools/web/web.h"

struct web *web_of(struct worker *worker)
{
    if (!worker->web) {
        worker->web = ARENA_NEW(&worker->arena, struct web);
        worker->web->http = guarded_http_new(&worker->arena, worker->loop,
                                             &worker->launch.manifest.web.private_hosts);
        TAILQ_INIT(&worker->web->reading);
    }
    return worker->web;
}
