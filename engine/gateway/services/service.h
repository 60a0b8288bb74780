/* What the gateway does for a turn because a worker may not: whatever needs a secret that stays in
 * the gateway, or reaches beyond the agent. A new service is one file and one row in services.def.
 * A worker is not trusted, so a call is served only if its turn has a tool that the row names, and
 * a service decides by the job and the artifact what else is allowed. */
#ifndef OCL_GATEWAY_SERVICES_SERVICE_H
#define OCL_GATEWAY_SERVICES_SERVICE_H

#include "engine/gateway/dispatch/job.h"
#include "engine/gateway/dispatch/workers.h"
#include "engine/gateway/runtime/runtime.h"

/* What services may use. Set it up with services_init(), and then fill in the parts. */
struct services {
    struct service_port port;
    struct runtime *runtime;
    LIST_HEAD(, service_call) calls;

    struct renewals *renewals;
    struct dispatcher *dispatcher;
    const struct accounts *accounts;
    struct outbox *outbox;
    struct memory *memory; /* the shared one; made on first use */
};

void services_init(struct services *self, struct runtime *runtime);

struct service_call {
    struct runtime *runtime;
    struct services *services;
    struct arena arena; /* lasts until the call ends */
    /* The job's, until serve returns. NULL only if the service needs no tool and the agent is gone.
     */
    const struct manifest *agent;
    /* A service that ends later sets these. abandon must stop the work without ending the call. */
    void (*abandon)(struct service_call *call);
    void *state;

    struct link *link;
    uint64_t number;
    LIST_ENTRY(service_call) siblings;
};

struct service {
    const char *name;
    const struct record *request;
    /* Must end the call, now or later. The job and the request are valid only until it returns. */
    void (*serve)(struct service_call *call, const struct job *job, const void *request);
};

#define SERVICE(name, ...) extern const struct service name##_service;
#include "engine/gateway/services/services.def"
#undef SERVICE

void service_succeed(struct service_call *call, struct str payload);
/* The reason is for the model to read. */
void service_fail(struct service_call *call, const char *format, ...) PRINTF_LIKE(2);

#endif
