/* One request and its answer, as http_server.c, which reads it, and http_answer.c share them. */
#ifndef OCL_NET_HTTP_EXCHANGE_H
#define OCL_NET_HTTP_EXCHANGE_H

#include "engine/net/http_server.h"
#include "engine/os/loop.h"

#include <microhttpd.h>

struct header {
    const char *name;
    struct str value;
};

/* A request has two owners, the library and the handler, and is freed when both are done. */
struct exchange {
    struct http_request request;
    struct connection *connection;
    struct MHD_Connection *mhd; /* NULL once the library is done */
    bool handed_over;
    bool ended; /* by the handler */
    bool suspended;
    bool too_large;
    VEC(struct header) headers;
    unsigned status;
    struct MHD_Response *response; /* until it is queued */
    bool streaming;
    struct buf backlog;
    size_t backlog_sent;
    struct timer silence; /* only if the stream is kept alive */
    int64_t silence_ms;
};

static inline struct exchange *exchange_of(struct http_request *request)
{
    return CONTAINER_OF(request, struct exchange, request);
}

/* The library leaves it alone from the one until the other. */
void exchange_suspend(struct exchange *exchange);
void exchange_wake(struct exchange *exchange);

/* The handler is done with it, and it may be freed. */
void exchange_end(struct exchange *exchange);

/* Breaks its connection. The handler must still end it. */
void exchange_hang_up(struct exchange *exchange);

#endif
