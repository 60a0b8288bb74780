/* The service "key", for a worker whose key a provider has refused. If the key comes from a file or
 * a program, the gateway looks there for a newer one. The reply's payload is the secret's present
 * value, which is the refused one if there is no other. */
#ifndef OCL_GATEWAY_KEY_SERVICE_H
#define OCL_GATEWAY_KEY_SERVICE_H

#include "stdlib/base/record.h"

struct key_request {
    struct str secret; /* the name of a renewable key of one of the agent's models */
    struct str refused;
    struct str base_url; /* where it is sent; after a reload, a new key may be for another */
};

extern const struct record key_request_record;

#endif
