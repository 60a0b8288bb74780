/* What a session tool asks of the gateway. Each tool has a service of its own name. */
#ifndef OCL_TEAM_ORDER_H
#define OCL_TEAM_ORDER_H

#include "stdlib/base/record.h"

/* A name that is empty means the caller's own. */
struct session_order {
    struct str agent;
    struct str session;
    struct str text;
    uint32_t limit; /* of rows or messages */
    uint32_t wait_seconds;
};

extern const struct record session_order_record;

#endif
