/* Asks a URL's Sentinels where the primary is, and goes on asking: after a failover by hand, the
 * old primary stays up and takes writes for some seconds more. */
#ifndef OCL_STATE_REDIS_SENTINEL_H
#define OCL_STATE_REDIS_SENTINEL_H

#include "engine/state/redis/link.h"

struct redis_sentinel;

/* Both are called from the loop, and may have it rest but not free it. */
struct redis_sentinel_hooks {
    void (*on_primary)(void *context, struct str host, uint64_t port);
    /* Each was tried in vain. refused means that each turned down the password or the service. */
    void (*on_failed)(void *context, const char *why, bool refused);
    void *context;
};

/* The URL is borrowed. */
struct redis_sentinel *redis_sentinel_new(struct event_base *loop, const struct redis_url *url,
                                          const struct redis_sentinel_hooks *hooks);
/* Accepts NULL. */
void redis_sentinel_free(struct redis_sentinel *sentinel);

/* Asks until it is told to rest, starting with the one that answered last. */
void redis_sentinel_follow(struct redis_sentinel *sentinel);
/* With doubt, the next one is asked first from then on. */
void redis_sentinel_rest(struct redis_sentinel *sentinel, bool doubt);

#endif
