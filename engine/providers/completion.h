/* One streamed call to one model. */
#ifndef OCL_PROVIDERS_COMPLETION_H
#define OCL_PROVIDERS_COMPLETION_H

#include "engine/net/http_client.h"
#include "engine/providers/endpoint.h"
#include "engine/providers/failure.h"

struct completion;

struct completion_order {
    struct http_client *http;
    struct endpoint *endpoint; /* a usable one */
    const struct endpoint_key *key;
    size_t max_bytes; /* of the answer */
    /* Optional: text for people. If it restarts, what came before was not. It must not cancel. */
    void (*on_text)(void *context, struct str text, bool restarts);
    /* Both arguments are valid during the call, after which the completion is gone. */
    void (*on_done)(void *context, const struct answer *answer, const struct failure *failure);
    void *context;
};

/* Borrows nothing from the request. */
struct completion *completion_start(const struct completion_order *order,
                                    const struct model_request *request);

/* For an endpoint without has_facts: asks its server about the model, and tells the endpoint. It
 * ends with an empty answer and no failure, since the call that follows will show any. */
struct completion *completion_learn_facts(const struct completion_order *order);

/* Accepts NULL. */
void completion_cancel(struct completion *completion);

#endif
