/* What the web tools of one worker share. It is made when the first of them runs. */
#ifndef OCL_TOOLS_WEB_WEB_H
#define OCL_TOOLS_WEB_WEB_H

#include "engine/tools/host.h"
#include "engine/tools/web/guarded_http.h"

#include <sys/queue.h>

struct web {
    struct guarded_http *http;
    unsigned fetches;            /* calls of web_fetch under way */
    TAILQ_HEAD(, fetch) reading; /* those that have their HTML, of which the first few parse it */
    struct browser *browser;     /* NULL until it is first used */
};

struct web *web_of(struct tool_host *host);

#endif
