/* What an endpoint's handler gets, and what several of them share. A new endpoint is a function and
 * one row in its folder's mount.c. */
#ifndef OCL_GATEWAY_HTTP_ENDPOINT_H
#define OCL_GATEWAY_HTTP_ENDPOINT_H

#include "engine/gateway/intake/intake.h"
#include "engine/gateway/runtime/runtime.h"
#include "engine/net/http_server.h"
#include "stdlib/base/json_reader.h"

/* By the token that came with the request, or the socket. Each may do all that those before it may.
 */
enum api_caller { CALLER_STRANGER, CALLER_BRIDGE, CALLER_OPERATOR, CALLER_LOCAL };

/* It lasts as long as its request. */
struct api_call {
    struct runtime *runtime;
    void *part;                /* that its endpoint was mounted with */
    struct http_request *http; /* the handler must answer it, now or later */
    enum api_caller caller;
};

enum api_access {
    ACCESS_ANYONE,
    ACCESS_VISITOR, /* anyone if WebChat is public, otherwise the operator */
    ACCESS_BRIDGE,
    ACCESS_OPERATOR,
    ACCESS_LOCAL,
};

struct api_endpoint {
    const char *method; /* NULL for any */
    const char *path;   /* one that ends in "*" is a prefix */
    enum api_access access;
    void (*handle)(const struct api_call *call);
};

/* The body as a JSON object. If it is none, answers with the cause and returns NULL. */
struct json_object *endpoint_read_json(struct http_request *http);

/* Logs the reason, and answers 400. */
void endpoint_refuse_input(struct http_request *http, const char *reason);

/* How a turn without a reply is reported. */
struct refusal {
    unsigned status;
    const char *code;
    const char *summary; /* says nothing of the engine's insides */
};

struct refusal refusal_for_outcome(enum outcome outcome);
struct refusal refusal_for_intake(const struct intake_result *result);

/* Ends the request with an error: its status, or an event if a stream has begun. */
void endpoint_fail(struct http_request *http, struct refusal refusal, struct str message);

/* The answer will be a stream, which must outlast silences. */
void endpoint_expect_stream(const struct api_call *call);

void endpoint_set_retry_after(struct http_request *http, uint32_t seconds);

#endif
