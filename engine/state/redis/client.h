/* A connection to Redis that is made when it is needed, and made again when it breaks. A command
 * whose answer was lost is sent again, in its order, so each must be safe to repeat. */
#ifndef OCL_STATE_REDIS_CLIENT_H
#define OCL_STATE_REDIS_CLIENT_H

#include "engine/state/redis/link.h"

struct redis_client;

/* Exactly one of the two is NULL; a reply that is an error comes as the error. It is called from
 * the loop, and may send commands but not close the client. */
typedef void redis_replied(void *context, const redisReply *reply, const struct error *error);

/* A command that has no answer after patience_ms fails. NULL on failure. */
struct redis_client *redis_client_new(struct event_base *loop, struct str url, int64_t patience_ms,
                                      struct error *error);
/* Fails the commands that remain. */
void redis_client_close(struct redis_client *client);

/* From now on, the words of each command are the arguments of this script, which takes no keys.
 * Call it before the first. The script is borrowed, and is sent once on each connection. */
void redis_client_use_script(struct redis_client *client, struct str script);

void redis_client_send(struct redis_client *client, const struct strs *words,
                       redis_replied *replied, void *context);
/* The same, but where Sentinels watch a primary that has a replica, the answer waits for that. */
void redis_client_write(struct redis_client *client, const struct strs *words,
                        redis_replied *replied, void *context);

#endif
