/* HTTP to wherever a model or a page points. The address guard is asked as each socket is opened,
 * so it judges what is really dialled. These calls share no connection with any others, and use no
 * proxy, which would look the name up out of the guard's sight. Redirects are left to the caller.
 */
#ifndef OCL_TOOLS_WEB_GUARDED_HTTP_H
#define OCL_TOOLS_WEB_GUARDED_HTTP_H

#include "engine/net/http_client.h"

struct guarded_http;
struct guarded_call;

struct guarded_answer {
    const char *failure; /* for the model to read; if set, nothing else is */
    long status;
    struct str body; /* decompressed */
    bool cut;        /* at max_body */
    struct http_call *call;
};

struct guarded_request {
    const char *method; /* NULL for GET */
    struct str url;
    struct strs headers;
    struct str body;
    size_t max_body;
    int64_t timeout_ms;
    /* Called once, from the loop, unless the call is cancelled. The call is freed afterwards. */
    void (*on_done)(void *context, const struct guarded_answer *answer);
    void *context;
};

/* Borrows allowed, the entries of network.allow. */
struct guarded_http *guarded_http_new(struct arena *arena, struct event_base *loop,
                                      const struct strs *allowed);

/* Copies what it needs of the request. */
struct guarded_call *guarded_call_start(struct guarded_http *http,
                                        const struct guarded_request *request);
/* Accepts NULL. */
void guarded_call_cancel(struct guarded_call *call);

/* The answer's headers in turn, starting from NULL; NULL after the last. */
struct curl_header *guarded_call_next_header(struct guarded_call *call,
                                             struct curl_header *previous);

#endif
