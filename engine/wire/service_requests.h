/* What a worker asks of the gateway's services. */
#ifndef OCL_WIRE_SERVICE_REQUESTS_H
#define OCL_WIRE_SERVICE_REQUESTS_H

#include "engine/wire/delivery.h"

/* The service "key", for a worker whose key a provider has refused. If the key comes from a file or
 * a program, the gateway looks there for a newer one. The reply's payload is the secret's present
 * value, which is the refused one if there is no other. */
struct key_request {
    struct str secret; /* the name of a renewable key of one of the agent's models */
    struct str refused;
    struct str base_url; /* where it is sent; after a reload, a new key may be for another */
};

extern const struct record key_request_record;

/* What the message tool asks of the gateway. An empty field means that of the turn's own
 * conversation. */
struct message_order {
    struct destination to;
    struct str text;
};

extern const struct record message_order_record;

/* What a session tool asks of the gateway. Each tool has a service of its own name. A
 * name that is empty means the caller's own. */
struct session_order {
    struct str agent;
    struct str session;
    struct str text;
    uint32_t limit; /* of rows or messages */
    uint32_t wait_seconds;
};

extern const struct record session_order_record;

#endif
