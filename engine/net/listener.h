/* The listening socket. */
#ifndef OCL_NET_LISTENER_H
#define OCL_NET_LISTENER_H

#include "engine/os/loop.h"
#include "stdlib/base/arena.h"
#include "stdlib/base/error.h"

#include <sys/socket.h>

struct listener;

/* Gets a non-blocking socket to own. */
typedef void listener_accepted(void *context, int fd, const struct sockaddr *peer, socklen_t size);

struct listen_address {
    const char *host;
    uint32_t port;           /* 0 for any free one */
    const char *socket_path; /* if set, a Unix socket there, in place of any that is left */
};

/* NULL on failure. */
struct listener *listener_open(struct event_base *loop, const struct listen_address *address,
                               listener_accepted *accepted, void *context, struct error *error);
void listener_close(struct listener *listener);

/* HOST:PORT, as it was bound. */
struct str listener_address(const struct listener *listener, struct arena *arena);

/* Closes a connection whose peer may still be sending. Closing at once would reset it, and the peer
 * could lose the refusal that it was just sent. Takes over fd. */
void listener_linger(struct listener *listener, int fd);

#endif
