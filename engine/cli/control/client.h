/* Calls the running engine over its control socket. */
#ifndef OCL_CLI_CONTROL_CLIENT_H
#define OCL_CLI_CONTROL_CLIENT_H

#include "engine/gateway/runtime/options.h"
#include "engine/net/sse.h"
#include "stdlib/base/json_reader.h"

struct control_call {
    const char *path;
    struct str body;
    sse_handler *on_event; /* if the answer is to be streamed */
    void *context;
    struct buf answer; /* otherwise; the caller releases it */
};

/* An error that the engine answers with becomes the error. If none runs, error->system is
 * ECONNREFUSED. */
MUST_USE bool control_call(const struct options *options, struct control_call *call,
                           struct error *error);

#endif
