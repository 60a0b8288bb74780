/* What it takes to run any agent's workers. */
#ifndef OCL_GATEWAY_DISPATCH_WORKERS_H
#define OCL_GATEWAY_DISPATCH_WORKERS_H

#include "engine/gateway/dispatch/job.h"
#include "engine/gateway/dispatch/ledger.h"
#include "engine/gateway/runtime/runtime.h"
#include "engine/spawner/spawner.h"
#include "engine/wire/link.h"

/* Where their requests for services go. */
struct service_port {
    /* Answers on the link, now or later. job is NULL if the worker named one that it lacks. */
    void (*serve)(struct service_port *port, struct link *link, const struct job *job,
                  const struct service_request *request);
    /* The link is about to close. */
    void (*abandon)(struct service_port *port, const struct link *link);
};

struct workers {
    struct runtime *runtime;
    struct spawner *spawner;
    struct ledger *ledger;
    struct service_port *services;
    uint64_t started;
};

#endif
