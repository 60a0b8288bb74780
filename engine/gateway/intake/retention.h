/* Forgets what the inbox and the outbox are done with, once it is older than
 * gateway.limits.seen_id_seconds. */
#ifndef OCL_GATEWAY_INTAKE_RETENTION_H
#define OCL_GATEWAY_INTAKE_RETENTION_H

#include "engine/gateway/runtime/runtime.h"

struct retention {
    struct runtime *runtime;
    struct timer timer;
};

/* Stop it by releasing its timer. */
void retention_start(struct retention *retention, struct runtime *runtime);

#endif
