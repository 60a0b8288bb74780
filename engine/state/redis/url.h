/* redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or the Sentinels that know the server:
 *
 *     redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT][,HOST[:PORT]...]/SERVICE[/DATABASE]
 *
 * The Sentinels' own login follows as ?sentinel_user=USER&sentinel_password=PASSWORD. With rediss
 * in place of redis, every connection has TLS. */
#ifndef OCL_STATE_REDIS_URL_H
#define OCL_STATE_REDIS_URL_H

#include "stdlib/base/error.h"
#include "stdlib/base/vec.h"

struct redis_server {
    bool tls;
    struct str user;
    struct str password;
    struct str host; /* without brackets */
    uint64_t port;
    uint64_t database;
};

struct redis_url {
    struct redis_server server; /* with Sentinels, its host and port are for them to say */
    VEC(struct redis_server) sentinels;
    struct str service;
    struct str shown; /* without users and passwords */
};

/* The error does not repeat the URL. */
MUST_USE bool redis_url_parse(struct str text, struct arena *arena, struct redis_url *url,
                              struct error *error);

#endif
