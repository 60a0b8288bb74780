/* A turn that a client of the OpenAI-compatible API asks for, in whichever format. The caller holds
 * the token, so it is trusted. It needs no inbox: the only acknowledgement is the reply, which
 * follows the worker's commit. */
#ifndef OCL_GATEWAY_API_CLIENT_TURN_H
#define OCL_GATEWAY_API_CLIENT_TURN_H

#include "engine/gateway/dispatch/job.h"
#include "engine/gateway/http/endpoint.h"

/* A member of its format's own struct, which lives in the request's arena. */
struct client_turn {
    struct job job;
    const struct client_format *format;
    struct http_request *http;
    struct str model; /* as the client spelled it */
    int64_t created;  /* in seconds */
    bool has_streamed_text;
};

struct client_format {
    /* Sets the turn's session only if the body names one in a way of this format's own. */
    bool (*read)(struct json_object *body, struct arena *arena, struct turn_request *turn,
                 struct error *error);
    /* Takes what the answer needs from the body, once the request is accepted. */
    void (*prepare)(struct client_turn *turn, struct json_object *body);
    /* Writes an answer that is not streamed. */
    void (*put_whole)(struct client_turn *turn, const struct job_result *result, struct buf *out);
    /* A stream has any number of texts, and then one of the other two, which end the request. */
    void (*stream_text)(struct client_turn *turn, struct str text);
    void (*end_stream)(struct client_turn *turn, const struct job_result *result);
    void (*fail_stream)(struct client_turn *turn, struct refusal refusal, struct str cause);
};

/* Answers the request, now or later. turn is zeroed. */
void client_turn_start(struct client_turn *turn, const struct client_format *format,
                       const struct api_call *call);

#endif
