/* One connection to one server that speaks Redis's protocol, be it a Redis or a Sentinel. Each
 * function does what its namesake in redis_link.h does. */
#ifndef OCL_STATE_REDIS_SOCKET_H
#define OCL_STATE_REDIS_SOCKET_H

#include "engine/state/redis/link.h"

struct redis_socket;

struct redis_socket *redis_socket_new(struct event_base *loop,
                                      const struct redis_link_hooks *hooks);
void redis_socket_free(struct redis_socket *socket);

/* It is open once it has logged in and selected the database. The server is borrowed until then. */
void redis_socket_dial(struct redis_socket *socket, const struct redis_server *server);
void redis_socket_hang_up(struct redis_socket *socket);
bool redis_socket_is_open(const struct redis_socket *socket);

void redis_socket_send(struct redis_socket *socket, struct str command);
void redis_socket_send_words(struct redis_socket *socket, const struct strs *words);

#endif
