/* Forgets what the inbox and the outbox are done with, once it is older than
 * gateway.limits.seen_id_seconds. */
#ifndef OCL_GATEWAY_RETENTION_H
#define OCL_GATEWAY_RETENTION_H

#include "engine/gateway/gateway.h"

struct retention {
    struct gateway *gateway;
    struct timer timer;
};

/* Stop it by releasing its timer. */
void retention_start(struct retention *retention, struct gateway *gateway);

#endif
