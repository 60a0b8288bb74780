/* Chromium's only way out. It has no network, so each of its requests is paused, made here through
 * the address guard, and answered. Cookies, redirects and the same-origin rules stay Chromium's. */
#ifndef OCL_TOOLS_WEB_BROWSER_RELAY_H
#define OCL_TOOLS_WEB_BROWSER_RELAY_H

#include "engine/tools/web/browser/chromium.h"
#include "engine/tools/web/guarded_http.h"

#include <sys/queue.h>

/* A few requests of a relay run at once, and the rest wait, so one page cannot starve another. */
struct relay {
    struct chromium *chromium;
    struct guarded_http *http;
    /* Optional. failure is NULL if the request was answered. */
    void (*on_done)(struct relay *relay, bool is_document, const char *failure);

    unsigned count; /* running or waiting */
    size_t bytes;
    TAILQ_HEAD(, relayed) requests;
};

/* After the first three members are set. The relay must not move. */
void relay_init(struct relay *relay);

/* Takes the parameters of a Fetch.requestPaused. */
void relay_take(struct relay *relay, struct json_object *paused);

/* Fails all its requests, without calling on_done. */
void relay_clear(struct relay *relay);

#endif
