/* One connection to a Redis primary, which never holds up the loop. Nothing is sent twice: what a
 * broken connection means for the commands on it is for its owner to say. */
#ifndef OCL_STORE_REDIS_LINK_H
#define OCL_STORE_REDIS_LINK_H

#include "engine/core/loop.h"
#include "engine/store/redis_url.h"
#include "stdlib/base/buf.h"
#include "stdlib/base/vec.h"

#include <hiredis/hiredis.h>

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

/* A command as it travels: the number of its words, then each word. */
void redis_put_count(struct buf *command, size_t words);
void redis_put_word(struct buf *command, struct str word);
void redis_put_command(struct buf *command, const struct strs *words);

/* The link must be open. */
void redis_link_send(struct redis_link *link, struct str command);

/* Empty unless the reply is a string. */
struct str redis_text(const redisReply *reply);
/* An integer, or a string of digits; otherwise 0. */
int64_t redis_int(const redisReply *reply);
/* An item of an array. One that is not there is nil. */
const redisReply *redis_item(const redisReply *reply, size_t index);
const redisReply *redis_copy(struct arena *arena, const redisReply *reply);

#endif
