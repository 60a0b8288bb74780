/* redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. */
#ifndef OCL_STORE_REDIS_URL_H
#define OCL_STORE_REDIS_URL_H

#include "stdlib/base/arena.h"
#include "stdlib/base/error.h"

struct redis_url {
    bool tls;
    struct str user;
    struct str password;
    struct str host; /* without brackets */
    uint64_t port;
    uint64_t database;
    struct str shown; /* without the user and the password */
};

/* The error does not repeat the URL. */
MUST_USE bool redis_url_parse(struct str text, struct arena *arena, struct redis_url *url,
                              struct error *error);

#endif
