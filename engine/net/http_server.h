/* Incoming HTTP, on libmicrohttpd inside our own loop. A request is judged by its headers before
 * any of its body is kept, so a stranger cannot make the gateway hold memory. When all
 * connections are taken, a new one replaces one that a stranger is not using: see strangers.h. */
#ifndef OCL_NET_HTTP_SERVER_H
#define OCL_NET_HTTP_SERVER_H

#include "engine/net/listener.h"
#include "stdlib/artifact/limits.h"
#include "stdlib/base/error.h"

#include <netinet/in.h>

struct http_server;

/* It stays valid until it is answered, even if its client has gone. */
struct http_request {
    struct arena arena; /* lasts as long as the request */
    struct str method;
    struct str path; /* decoded, without the query */
    struct in6_addr peer;
    struct buf body;    /* released when on_request returns */
    size_t max_body;    /* on_headers may lower it */
    bool from_stranger; /* on_headers clears it, to keep the connection when room is short */
    const void *note;   /* from on_headers to on_request */
};

struct http_server_hooks {
    /* May answer the request, to refuse it. */
    void (*on_headers)(void *context, struct http_request *request);
    /* Must answer the request, now or later. */
    void (*on_request)(void *context, struct http_request *request);
    void *context;
};

/* NULL on failure. */
struct http_server *http_server_open(struct event_base *loop, const struct listen_address *address,
                                     const struct limits *limits,
                                     const struct http_server_hooks *hooks, struct error *error);
/* Every request must have been answered. Calls no hook. Accepts NULL. */
void http_server_close(struct http_server *server);
void http_server_set_limits(struct http_server *server, const struct limits *limits);
struct str http_server_address(const struct http_server *server, struct arena *arena);
/* Whether an answer is still on its way out. */
bool http_server_busy(const struct http_server *server);

/* Empty if absent; of several, the last. Only within the hooks. */
struct str http_header(struct http_request *request, const char *name);

/* A parameter of the query, decoded. Empty if absent; of several, the first. Only within the hooks.
 */
struct str http_query(struct http_request *request, const char *name);

/* Adds a header to the coming answer. name is a literal. */
void http_add_header(struct http_request *request, const char *name, struct str value);

/* Each of these ends the request. An error has the JSON form that OpenAI's clients expect. */
void http_answer(struct http_request *request, unsigned status, const char *type, struct str body);
void http_answer_json(struct http_request *request, unsigned status, struct str json);
void http_refuse(struct http_request *request, unsigned status, const char *code,
                 const char *format, ...) PRINTF_LIKE(4);
void http_refuse_method(struct http_request *request, const char *allowed);

/* The "error" member of such an answer. */
void http_put_error(struct buf *out, unsigned status, const char *code, struct str message);

/* Answers with server-sent events: the first one sends the headers, and http_end_events() ends the
 * request. data is one line, and the name may be NULL. */
void http_send_event(struct http_request *request, const char *name, struct str data);
void http_end_events(struct http_request *request);

/* For a request that expects events: each silence of this length ends with a comment, so that no
 * proxy or client gives up on it. The first one sends the headers, if no event has. */
void http_keep_events_alive(struct http_request *request, struct event_base *loop,
                            int64_t silence_ms);

/* Whether the headers have gone, so that it is too late for any other answer. */
bool http_is_streaming(const struct http_request *request);

#endif
