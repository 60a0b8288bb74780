/* What an endpoint's handler gets, and what several of them share. A new endpoint is a function and
 * one row in endpoints.def. */
#ifndef OCL_API_ENDPOINT_H
#define OCL_API_ENDPOINT_H

#include "engine/gateway/gateway.h"
#include "engine/gateway/intake.h"
#include "engine/net/http_server.h"
#include "stdlib/base/json_reader.h"

/* By the token that came with the request, or the socket. Each may do all that those before it may.
 */
enum caller { CALLER_STRANGER, CALLER_BRIDGE, CALLER_OPERATOR, CALLER_LOCAL };

/* It lasts as long as its request. */
struct api_call {
    struct gateway *gateway;
    struct http_request *http; /* the handler must answer it, now or later */
    enum caller caller;
};

#define ENDPOINT(method, path, access, handler) void handler(const struct api_call *call);
#include "engine/api/endpoints.def"
#undef ENDPOINT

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
