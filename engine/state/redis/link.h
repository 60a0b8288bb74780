/* One connection to a Redis primary, which never holds up the loop. Nothing is sent twice: what a
 * broken connection means for the commands on it is for its owner to say. If the URL names
 * Sentinels, each dial asks them for the primary, and the link breaks once they name another. */
#ifndef OCL_STATE_REDIS_LINK_H
#define OCL_STATE_REDIS_LINK_H

#include "engine/os/loop.h"
#include "engine/state/redis/url.h"
#include "engine/state/redis/words.h"

struct redis_link;

/* Each may send or hang up, but not free the link. */
struct redis_link_hooks {
    void (*on_open)(void *context);
    /* Replies come in the order of their commands. So do a subscription's messages. */
    void (*on_reply)(void *context, const redisReply *reply);
    /* It could not be opened, or is open no more; this may come before redis_link_dial() returns.
     * refused means that the server turned down the password or the database. */
    void (*on_broken)(void *context, const char *why, bool refused);
    void *context;
};

/* NULL if the URL is bad, or needs TLS that this build lacks. */
struct redis_link *redis_link_new(struct event_base *loop, struct str url,
                                  const struct redis_link_hooks *hooks, struct error *error);
/* Accepts NULL. */
void redis_link_free(struct redis_link *link);

const struct redis_url *redis_link_url(const struct redis_link *link);

/* Does nothing if it is open, or being opened. */
void redis_link_dial(struct redis_link *link);
/* No hook is called for that connection again. */
void redis_link_hang_up(struct redis_link *link);
bool redis_link_is_open(const struct redis_link *link);

/* The link must be open. */
void redis_link_send_words(struct redis_link *link, const struct strs *words);
/* One command: the opening, and then so many words that redis_put_word() has encoded. */
void redis_link_send_joined(struct redis_link *link, const struct strs *opening, struct str encoded,
                            size_t count);

/* Whether a reply to ROLE, or that of a Sentinel's primary as the link was opened, shows one. */
bool redis_role_has_replica(const redisReply *role);
bool redis_link_had_replica(const struct redis_link *link);

#endif
