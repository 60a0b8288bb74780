/* One streamed call to one model. */
#ifndef OCL_PROVIDER_COMPLETION_H
#define OCL_PROVIDER_COMPLETION_H

#include "engine/net/http_client.h"
#include "engine/provider/failure.h"
#include "engine/provider/provider.h"

/* A model with its secrets resolved. */
struct endpoint {
    const struct model *model;
    const struct provider *provider;
    struct str name;     /* provider/id */
    struct str unusable; /* why no call can be made, or empty */
    struct str url;
    struct strs headers;
    struct strs secrets; /* to keep out of errors */
};

struct endpoint endpoint_make(struct arena *arena, const struct model *model,
                              const struct worker_secrets *secrets);

struct completion;

struct completion_hooks {
    void (*on_text)(void *context, struct str text); /* must not cancel */
    /* Both arguments are valid during the call, after which the completion is gone. */
    void (*on_done)(void *context, const struct answer *answer, const struct failure *failure);
    void *context;
};

/* The endpoint must be usable. Borrows nothing from the request. */
struct completion *completion_start(struct http_client *http, const struct endpoint *endpoint,
                                    const struct model_request *request, size_t max_bytes,
                                    const struct completion_hooks *hooks);
/* Accepts NULL. */
void completion_cancel(struct completion *completion);

#endif
