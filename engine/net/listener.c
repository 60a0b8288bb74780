#include "engine/net/listener.h"

#include "engine/net/address.h"
#include "engine/os/log.h"

#include <errno.h>
#include <event2/listener.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/un.h>
#include <unistd.h>

enum { LINGER_MS = 2000, LINGERING_MAX = 128, ACCEPT_PAUSE_MS = 100 };

struct lingerer {
    struct listener *listener;
    struct event *readable;
    struct timer deadline;
    LIST_ENTRY(lingerer) siblings;
};

struct listener {
    struct event_base *loop;
    struct evconnlistener *socket;
    struct timer pause;
    listener_accepted *accepted;
    void *context;
    LIST_HEAD(, lingerer) lingering;
    size_t lingering_count;
};

static void stop_lingering(void *context)
{
    struct lingerer *lingerer = context;
    int fd = event_get_fd(lingerer->readable);
    event_free(lingerer->readable);
    close(fd);
    timer_release(&lingerer->deadline);
    LIST_REMOVE(lingerer, siblings);
    lingerer->listener->lingering_count--;
    free(lingerer);
}

static void discard_input(int fd, UNUSED short what, void *lingerer)
{
    /* On TCP, MSG_TRUNC drops the bytes without copying them. */
    ssize_t got = recv(fd, NULL, MIB, MSG_DONTWAIT | MSG_TRUNC);
    if (got == 0 || (got < 0 && errno != EAGAIN))
        stop_lingering(lingerer);
}

void listener_linger(struct listener *listener, int fd)
{
    if (listener->lingering_count >= LINGERING_MAX) {
        close(fd);
        return;
    }
    shutdown(fd, SHUT_WR);
    struct lingerer *lingerer = NEW(struct lingerer);
    lingerer->listener = listener;
    lingerer->readable = loop_watch(listener->loop, fd, discard_input, lingerer);
    timer_init(&lingerer->deadline, listener->loop, stop_lingering, lingerer);
    timer_start(&lingerer->deadline, LINGER_MS);
    LIST_INSERT_HEAD(&listener->lingering, lingerer, siblings);
    listener->lingering_count++;
}

static void on_accept(UNUSED struct evconnlistener *socket, int fd, struct sockaddr *peer, int size,
                      void *context)
{
    struct listener *listener = context;
    listener->accepted(listener->context, fd, peer, (socklen_t)size);
}

/* Out of descriptors, the socket stays readable, and the loop would spin on it. */
static void on_accept_failed(struct evconnlistener *socket, void *context)
{
    struct listener *listener = context;
    log_warning("cannot accept a connection", LOG_TEXT("cause", strerror(errno)));
    evconnlistener_disable(socket);
    timer_start(&listener->pause, ACCEPT_PAUSE_MS);
}

static void resume(void *context)
{
    struct listener *listener = context;
    evconnlistener_enable(listener->socket);
}

static struct evconnlistener *bind_to(struct listener *listener, const void *address, size_t size)
{
    return evconnlistener_new_bind(listener->loop, on_accept, listener,
                                   LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC |
                                       LEV_OPT_REUSEABLE,
                                   SOMAXCONN, address, (int)size);
}

static bool bind_path(struct listener *listener, const char *path, struct error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    unlink(path);
    listener->socket = bind_to(listener, &address, sizeof address);
    return listener->socket || error_errno(error, "cannot listen on %s", path);
}

static bool bind_port(struct listener *listener, const char *host, uint32_t port,
                      struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, arena_printf(&arena, "%u", port).ptr,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return error_set(error, "cannot listen on %s: %s", host, gai_strerror(failure));
    listener->socket = bind_to(listener, found->ai_addr, found->ai_addrlen);
    bool bound = listener->socket || error_errno(error, "cannot listen on %s:%u", host, port);
    freeaddrinfo(found);
    return bound;
}

struct listener *listener_open(struct event_base *loop, const struct listen_address *address,
                               listener_accepted *accepted, void *context, struct error *error)
{
    struct listener *listener = NEW(struct listener);
    *listener = (struct listener){.loop = loop, .accepted = accepted, .context = context};
    if (!(address->socket_path ? bind_path(listener, address->socket_path, error)
                               : bind_port(listener, address->host, address->port, error))) {
        free(listener);
        return NULL;
    }
    evconnlistener_set_error_cb(listener->socket, on_accept_failed);
    timer_init(&listener->pause, loop, resume, listener);
    return listener;
}

void listener_close(struct listener *listener)
{
    for (struct lingerer *lingerer = LIST_FIRST(&listener->lingering), *next; lingerer;
         lingerer = next) {
        next = LIST_NEXT(lingerer, siblings);
        stop_lingering(lingerer);
    }
    evconnlistener_free(listener->socket);
    timer_release(&listener->pause);
    free(listener);
}

struct str listener_address(const struct listener *listener, struct arena *arena)
{
    /* Both families keep the port in the same place. */
    struct sockaddr_in6 bound = {0};
    getsockname(evconnlistener_get_fd(listener->socket), (struct sockaddr *)&bound,
                &(socklen_t){sizeof bound});
    struct in6_addr address = address_from_socket((struct sockaddr *)&bound);
    return arena_printf(arena, bound.sin6_family == AF_INET6 ? "[%s]:%u" : "%s:%u",
                        address_text(arena, &address).ptr, ntohs(bound.sin6_port));
}
