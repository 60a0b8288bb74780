/* Outgoing HTTP on libcurl's multi interface, with connections reused until a call ends in
 * silence. Redirects are not followed, since one could carry a key to another host. */
#ifndef OCL_NET_HTTP_CLIENT_H
#define OCL_NET_HTTP_CLIENT_H

#include "engine/os/loop.h"
#include "stdlib/base/vec.h"

#include <curl/curl.h>

struct http_client;
struct http_call;

struct http_result {
    long status;         /* 0 if no answer began */
    const char *failure; /* NULL if the whole answer came. Static text, so never a URL. */
    bool timed_out;
    bool lasting;    /* waiting cannot cure the failure: a bad certificate, URL or header, say */
    bool sent;       /* the request may have reached the server */
    struct str body; /* what on_data did not take */
};

struct http_spec {
    const char *method; /* if NULL: POST with a body, otherwise GET */
    struct str url;
    struct strs headers; /* "Name: value"; a line break in one fails the call */
    struct str body;     /* borrowed until the call ends */
    uint32_t silence_ms; /* gives up after this long without a byte of the body */
    size_t max_body;     /* of what is collected */
    struct str proxy;    /* in place of the environment's */
    /* libcurl sends a request again if a reused connection closes without an answer. This stops it.
     */
    bool at_most_once;
    /* If not 0, a connection that this call opens breaks once the peer has left bytes unconfirmed
     * for so long. The kernel sees to it, so none arrive late even if this process hangs or dies.
     */
    uint32_t delivery_ms;
    /* Sends nothing. If the connection is made, the call outlasts on_done until it is cancelled. */
    bool connect_only;

    /* Optional: sets further options, just before the call starts. */
    void (*configure)(void *context, CURL *easy);
    /* Optional: asked when the connection is ready. Returning false fails the call unsent. */
    bool (*may_send)(void *context);
    /* Optional: takes the body of a 2xx answer as it comes. Returning false fails the call. It must
     * not start or cancel a call. */
    bool (*on_data)(void *context, struct http_call *call, struct str bytes);
    /* Called once, from the loop, unless the call is cancelled. The call is freed afterwards. */
    void (*on_done)(void *context, struct http_call *call, const struct http_result *result);
    void *context;
};

struct http_client *http_client_new(struct event_base *loop);
/* Every call must have ended. Accepts NULL. */
void http_client_free(struct http_client *client);

struct http_call *http_call_start(struct http_client *client, const struct http_spec *spec);
/* Accepts NULL. */
void http_call_cancel(struct http_call *call);
/* Whether the request may have reached the server by now. */
bool http_call_is_sent(const struct http_call *call);

/* Changes the call's patience from now on. */
void http_call_set_silence(struct http_call *call, uint32_t silence_ms);

/* A header of the answer, or empty. Valid until the next such call. */
struct str http_call_header(struct http_call *call, const char *name);

/* The wait that the answer asks for, or 0. */
int64_t http_call_retry_after_ms(struct http_call *call);

#endif
