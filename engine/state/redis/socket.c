#include "engine/state/redis/socket.h"

#include "engine/state/redis/tls.h"
#include "stdlib/base/alloc.h"

#include <event2/dns.h>
#include <hiredis/adapters/libevent.h>
#include <inttypes.h>
#include <stdlib.h>

struct redis_socket {
    struct event_base *loop;
    const struct redis_server *server;
    struct redis_link_hooks hooks;
    struct evdns_base *resolver;
    struct evdns_getaddrinfo_request *lookup;
    bool cancelled_lookup;
    unsigned failed_dials; /* picks among the host's addresses */
    redisAsyncContext *connection;
    unsigned greetings; /* that still await their answers */
    bool open;
};

/* Leaves the connection for hiredis to free, and its last callbacks without a socket. */
static void let_go(struct redis_socket *socket)
{
    if (socket->connection)
        socket->connection->data = NULL;
    socket->connection = NULL;
    socket->failed_dials += !socket->open;
    socket->open = false;
}

void redis_socket_hang_up(struct redis_socket *socket)
{
    redisAsyncContext *connection = socket->connection;
    if (socket->lookup) {
        evdns_getaddrinfo_cancel(socket->lookup);
        socket->lookup = NULL;
        socket->cancelled_lookup = true;
    }
    if (connection) {
        let_go(socket);
        redisAsyncFree(connection);
    }
}

static void break_off(struct redis_socket *socket, const char *why, bool refused)
{
    struct error cause;
    error_format(&cause, 0, "%s", why);
    redis_socket_hang_up(socket);
    socket->hooks.on_broken(socket->hooks.context, cause.message, refused);
}

static void on_lost(const redisAsyncContext *connection, int status)
{
    struct redis_socket *socket = connection->data;
    if (!socket || status == REDIS_OK)
        return;
    /* hiredis reports a failed handshake by errno, which is then 0. */
    bool handshake = socket->server->tls && strcmp(connection->errstr, strerror(0)) == 0;
    let_go(socket);
    break_off(socket,
              handshake ? "TLS failed; check the server's certificate and name"
                        : connection->errstr,
              false);
}

/* The socket, unless the reply shows that the connection is of no use now. A server that is still
 * loading its data, or has become a replica, may be followed by one that will do. */
static struct redis_socket *socket_to_answer(redisAsyncContext *connection, const redisReply *reply)
{
    struct redis_socket *socket = connection->data;
    if (!reply)
        on_lost(connection, REDIS_ERR);
    if (!socket || !reply)
        return NULL;
    struct str refusal = str_from(reply->type == REDIS_REPLY_ERROR ? reply->str : NULL);
    if (!str_starts_with(refusal, STR("LOADING")) && !str_starts_with(refusal, STR("READONLY")))
        return socket;
    break_off(socket, refusal.ptr, false);
    return NULL;
}

static void on_reply(redisAsyncContext *connection, void *reply, UNUSED void *context)
{
    const struct redis_socket *socket = socket_to_answer(connection, reply);
    if (socket)
        socket->hooks.on_reply(socket->hooks.context, reply);
}

void redis_socket_send(struct redis_socket *socket, struct str command)
{
    redisAsyncFormattedCommand(socket->connection, on_reply, NULL, command.ptr, command.len);
}

void redis_socket_send_words(struct redis_socket *socket, const struct strs *words)
{
    AUTO(buf_release) struct buf command = {0};
    redis_put_command(&command, words);
    redis_socket_send(socket, buf_str(&command));
}

/* Nothing is sent before these are answered, or it could reach the wrong database. */
static void on_greeted(redisAsyncContext *connection, void *answer, UNUSED void *context)
{
    const redisReply *reply = answer;
    struct redis_socket *socket = socket_to_answer(connection, reply);
    if (socket && reply->type == REDIS_REPLY_ERROR) {
        /* A server that lacks AUTH would repeat the password in its refusal. */
        bool repeats = socket->server->password.len && strstr(reply->str, "unknown command");
        break_off(socket, repeats ? "it does not know AUTH or SELECT" : reply->str, true);
    } else if (socket && --socket->greetings == 0) {
        socket->open = true;
        socket->hooks.on_open(socket->hooks.context);
    }
}

/* A Sentinel has no SELECT. */
static void greet(struct redis_socket *socket)
{
    const struct redis_server *server = socket->server;
    redisAsyncContext *connection = socket->connection;
    socket->greetings = server->password.len ? 2 : 1;
    if (server->user.len)
        redisAsyncCommand(connection, on_greeted, NULL, "AUTH %s %s", server->user.ptr,
                          server->password.ptr);
    else if (server->password.len)
        redisAsyncCommand(connection, on_greeted, NULL, "AUTH %s", server->password.ptr);
    if (server->database)
        redisAsyncCommand(connection, on_greeted, NULL, "SELECT %" PRIu64, server->database);
    else
        redisAsyncCommand(connection, on_greeted, NULL, "PING");
}

static bool connect_to(struct redis_socket *socket, const struct evutil_addrinfo *address,
                       struct error *error)
{
    char number[NI_MAXHOST] = "";
    getnameinfo(address->ai_addr, address->ai_addrlen, number, sizeof number, NULL, 0,
                NI_NUMERICHOST);
    redisAsyncContext *connection = allocated(redisAsyncConnect(number, (int)socket->server->port));
    socket->connection = connection;
    if (connection->err)
        return error_set(error, "%s", connection->errstr);
    if (socket->server->tls && !redis_tls_start(&connection->c, socket->server->host.ptr, error))
        return false;
    connection->data = socket;
    redisEnableKeepAlive(&connection->c);
    redisLibeventAttach(connection, socket->loop);
    redisAsyncSetConnectCallback(connection, on_lost);
    redisAsyncSetDisconnectCallback(connection, on_lost);
    greet(socket);
    return true;
}

static void on_resolved(int result, struct evutil_addrinfo *addresses, void *context)
{
    if (result == EVUTIL_EAI_CANCEL)
        return;
    struct redis_socket *socket = context;
    socket->lookup = NULL;
    if (result != 0) {
        break_off(socket, evutil_gai_strerror(result), false);
        return;
    }
    const struct evutil_addrinfo *address = addresses;
    for (unsigned i = 0; i < socket->failed_dials; i++)
        address = address->ai_next ? address->ai_next : addresses;
    if (address == addresses)
        socket->failed_dials = 0;
    struct error error;
    if (!connect_to(socket, address, &error))
        break_off(socket, error.message, false);
    evutil_freeaddrinfo(addresses);
}

void redis_socket_dial(struct redis_socket *socket, const struct redis_server *server)
{
    if (socket->connection || socket->lookup)
        return;
    socket->server = server;
    struct evutil_addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_protocol = IPPROTO_TCP};
    socket->lookup = evdns_getaddrinfo(socket->resolver, socket->server->host.ptr, NULL, &hints,
                                       on_resolved, socket);
}

bool redis_socket_is_open(const struct redis_socket *socket)
{
    return socket->open;
}

static void ignore_message(UNUSED int is_warning, UNUSED const char *message)
{
}

/* getaddrinfo() would hold up the loop. Without a resolv.conf, /etc/hosts is still read. */
static struct evdns_base *resolver_new(struct event_base *loop)
{
    evdns_set_log_fn(ignore_message);
    struct evdns_base *resolver = allocated(evdns_base_new(loop, EVDNS_BASE_DISABLE_WHEN_INACTIVE));
    evdns_base_resolv_conf_parse(resolver, DNS_OPTIONS_ALL, "/etc/resolv.conf");
    return resolver;
}

struct redis_socket *redis_socket_new(struct event_base *loop, const struct redis_link_hooks *hooks)
{
    struct redis_socket *socket = NEW(struct redis_socket);
    *socket = (struct redis_socket){.loop = loop, .hooks = *hooks, .resolver = resolver_new(loop)};
    return socket;
}

static void free_resolver(UNUSED int fd, UNUSED short what, void *resolver)
{
    evdns_base_free(resolver, false);
}

void redis_socket_free(struct redis_socket *socket)
{
    redis_socket_hang_up(socket);
    /* A lookup that is cancelled uses its resolver once more, from the loop. */
    if (socket->cancelled_lookup) {
        event_base_once(socket->loop, -1, EV_TIMEOUT, free_resolver, socket->resolver,
                        &(struct timeval){.tv_sec = 1});
    } else {
        evdns_base_free(socket->resolver, false);
    }
    free(socket);
}
