#include "engine/net/http_server.h"

#include "engine/net/address.h"
#include "engine/net/http_exchange.h"
#include "engine/net/idle_strangers.h"
#include "engine/os/log.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define CONNECTION_BYTES (16 * KIB) /* bounds the request line and headers */

/* An answer that the library cannot give, as it has no whole request. */
#define LAST_WORDS(status, type, code, message)                                                    \
    "HTTP/1.1 " status "\r\nConnection: close\r\nRetry-After: 1\r\n"                               \
    "Content-Type: application/json\r\n\r\n"                                                       \
    "{\"error\":{\"message\":\"" message "\",\"type\":\"" type "\",\"code\":\"" code "\"}}"

static const char too_slow[] =
    LAST_WORDS("408 Request Timeout", "invalid_request_error", "request_timeout",
               "no whole request came in time (gateway.limits.request_timeout_ms)");
static const char full[] =
    LAST_WORDS("503 Service Unavailable", "api_error", "too_many_connections",
               "too many connections (gateway.limits.connections)");
static const char crowded[] =
    LAST_WORDS("503 Service Unavailable", "api_error", "too_many_connections",
               "too many connections from this address (gateway.limits.address_connections)");

struct http_server {
    struct event_base *loop;
    struct listener *listener;
    struct MHD_Daemon *daemon;
    struct event *ready;
    struct timer run;
    struct http_server_hooks hooks;
    struct limits limits;
    size_t connections;
    struct idle_strangers strangers;
    size_t answers_owed;
    bool closing; /* the hooks must not be called any more */
};

struct connection {
    struct http_server *server;
    int fd;
    struct timer deadline;        /* runs whenever it is the client's turn */
    struct idle_stranger waiting; /* meanwhile, if that is a stranger */
    bool from_stranger;           /* by its last request, since a proxy's connection serves many */
    bool expects_answer;          /* and has had no byte of it */
    bool unread_input;
};

static void free_if_unowned(struct exchange *exchange)
{
    if (exchange->mhd || (exchange->handed_over && !exchange->ended))
        return;
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    buf_release(&exchange->backlog);
    buf_release(&exchange->request.body);
    arena_release(&exchange->request.arena);
    free(exchange);
}

static void start_deadline(struct connection *connection)
{
    struct http_server *server = connection->server;
    timer_start(&connection->deadline, server->limits.request_timeout_ms);
    if (connection->from_stranger)
        idle_strangers_join(&server->strangers, &connection->waiting);
}

static void stop_deadline(struct connection *connection)
{
    timer_stop(&connection->deadline);
    idle_strangers_leave(&connection->server->strangers, &connection->waiting);
}

/* The library then sees the connection end, and cleans up as for any other. */
static void hang_up(struct connection *connection, const char *last_words)
{
    if (connection->expects_answer)
        send(connection->fd, last_words, strlen(last_words), MSG_NOSIGNAL);
    shutdown(connection->fd, SHUT_RDWR);
    stop_deadline(connection);
}

static void on_deadline(void *connection)
{
    hang_up(connection, too_slow);
}

void exchange_hang_up(struct exchange *exchange)
{
    hang_up(exchange->connection, "");
}

void exchange_suspend(struct exchange *exchange)
{
    exchange->suspended = true;
    MHD_suspend_connection(exchange->mhd);
}

void exchange_wake(struct exchange *exchange)
{
    if (exchange->suspended) {
        exchange->suspended = false;
        MHD_resume_connection(exchange->mhd);
        timer_soon(&exchange->connection->server->run);
    }
}

void exchange_end(struct exchange *exchange)
{
    exchange->ended = true;
    if (exchange->mhd) {
        start_deadline(exchange->connection);
        exchange_wake(exchange);
    }
    free_if_unowned(exchange);
}

struct header_search {
    const char *name;
    struct str value;
    unsigned count;
};

static enum MHD_Result match_header(void *context, UNUSED enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    struct header_search *search = context;
    if (strcasecmp(name, search->name) == 0) {
        search->value = str_from(value);
        search->count++;
    }
    return MHD_YES;
}

static struct header_search find_header(struct exchange *exchange, const char *name)
{
    struct header_search search = {name, STR(""), 0};
    MHD_get_connection_values(exchange->mhd, MHD_HEADER_KIND, match_header, &search);
    return search;
}

struct str http_header(struct http_request *request, const char *name)
{
    return find_header(exchange_of(request), name).value;
}

struct str http_query(struct http_request *request, const char *name)
{
    struct str value = {0};
    MHD_lookup_connection_value_n(exchange_of(request)->mhd, MHD_GET_ARGUMENT_KIND, name,
                                  strlen(name), &value.ptr, &value.len);
    return str_or(value, STR(""));
}

static void refuse_size(struct http_request *request)
{
    log_warning("request refused", LOG_STR("path", request->path), LOG_TEXT("reason", "too large"));
    http_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, "request_too_large",
                "the request is larger than the limit of %zu bytes", request->max_body);
}

static void judge_headers(struct http_server *server, struct exchange *exchange)
{
    struct http_request *request = &exchange->request;
    struct header_search length = find_header(exchange, "Content-Length");
    struct header_search coding = find_header(exchange, "Transfer-Encoding");
    /* A proxy in front might see the body end elsewhere than we do. */
    if (length.count + coding.count > 1 ||
        (coding.count && !str_eq_ascii_nocase(coding.value, STR("chunked"))))
        http_refuse(request, MHD_HTTP_BAD_REQUEST, "ambiguous_length",
                    "give one Content-Length, or chunked Transfer-Encoding");
    else
        server->hooks.on_headers(server->hooks.context, request);

    uint64_t size = 0;
    if (!exchange->ended && length.count && !str_to_uint(length.value, request->max_body, &size))
        refuse_size(request);
    exchange->connection->unread_input = exchange->ended;
}

static struct exchange *begin(struct http_server *server, struct MHD_Connection *mhd,
                              const char *method, const char *path)
{
    struct exchange *exchange = NEW(struct exchange);
    struct http_request *request = &exchange->request;
    exchange->mhd = mhd;
    exchange->connection =
        MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    request->method = arena_copy(&request->arena, str_from(method));
    request->path = arena_copy(&request->arena, str_from(path));
    request->peer = exchange->connection->waiting.address;
    request->max_body = server->limits.request_bytes;
    request->from_stranger = true;
    judge_headers(server, exchange);
    stop_deadline(exchange->connection);
    exchange->connection->from_stranger = request->from_stranger;
    exchange->connection->expects_answer = true;
    start_deadline(exchange->connection);
    return exchange;
}

static void take_body(struct exchange *exchange, struct str bytes)
{
    struct http_request *request = &exchange->request;
    /* The library cannot answer in the middle of a chunked body, so the rest is read and dropped.
     */
    exchange->too_large |= request->body.len + bytes.len > request->max_body;
    if (!exchange->too_large)
        buf_add(&request->body, bytes);
}

static void hand_over(struct http_server *server, struct exchange *exchange)
{
    exchange->handed_over = true;
    server->answers_owed++;
    stop_deadline(exchange->connection);
    if (exchange->too_large)
        refuse_size(&exchange->request);
    else
        server->hooks.on_request(server->hooks.context, &exchange->request);
    buf_release(&exchange->request.body);
    if (!exchange->response)
        exchange_suspend(exchange);
}

/* Called for the headers, for each piece of the body, at its end, and again after a resume. */
static enum MHD_Result on_progress(void *context, struct MHD_Connection *mhd, const char *path,
                                   const char *method, UNUSED const char *version, const char *data,
                                   size_t *size, void **slot)
{
    struct http_server *server = context;
    struct exchange *exchange = *slot;
    if (server->closing && !(exchange && exchange->handed_over))
        return MHD_NO;
    if (!exchange) {
        *slot = exchange = begin(server, mhd, method, path);
    } else if (*size) {
        take_body(exchange, (struct str){data, *size});
        *size = 0;
    } else if (!exchange->handed_over) {
        hand_over(server, exchange);
    }
    if (!exchange->response)
        return MHD_YES;
    exchange->connection->expects_answer = false;
    enum MHD_Result result = MHD_queue_response(mhd, exchange->status, exchange->response);
    MHD_destroy_response(exchange->response);
    exchange->response = NULL;
    return result;
}

static void on_completed(void *context, UNUSED struct MHD_Connection *mhd, void **slot,
                         UNUSED enum MHD_RequestTerminationCode why)
{
    struct http_server *server = context;
    struct exchange *exchange = *slot;
    if (!exchange)
        return;
    *slot = NULL;
    server->answers_owed -= exchange->handed_over;
    start_deadline(exchange->connection);
    exchange->mhd = NULL;
    free_if_unowned(exchange);
}

static void on_connection(void *context, struct MHD_Connection *mhd, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    struct http_server *server = context;
    struct connection *connection = *slot;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = connection = NEW(struct connection);
        connection->server = server;
        connection->fd =
            MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        connection->waiting.address = address_from_socket(
            MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
        connection->from_stranger = connection->expects_answer = true;
        timer_init(&connection->deadline, server->loop, on_deadline, connection);
        start_deadline(connection);
        server->connections++;
        return;
    }
    int kept = connection->unread_input ? fcntl(connection->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (kept >= 0)
        listener_linger(server->listener, kept);
    stop_deadline(connection);
    timer_release(&connection->deadline);
    free(connection);
    server->connections--;
}

static void run(void *context)
{
    struct http_server *server = context;
    MHD_UNSIGNED_LONG_LONG delay_ms = 0;
    MHD_run(server->daemon);
    if (MHD_get_timeout(server->daemon, &delay_ms) == MHD_YES)
        timer_start(&server->run, (int64_t)delay_ms);
}

static bool has_room(const struct http_server *server)
{
    return server->connections < server->limits.connections;
}

/* No address is capped while there is room, since a load balancer brings everyone from one. */
static bool make_room(struct http_server *server)
{
    /* Those that were accepted just before may have sent their token by now. */
    run(server);
    if (has_room(server))
        return true;
    struct idle_stranger *surplus =
        idle_strangers_surplus(&server->strangers, server->limits.address_connections);
    if (surplus)
        hang_up(CONTAINER_OF(surplus, struct connection, waiting), crowded);
    return surplus;
}

static void on_accepted(void *context, int fd, const struct sockaddr *peer, socklen_t size)
{
    struct http_server *server = context;
    if (has_room(server) || make_room(server)) {
        MHD_add_connection(server->daemon, fd, peer, size);
        timer_soon(&server->run);
    } else {
        send(fd, full, sizeof full - 1, MSG_NOSIGNAL);
        listener_linger(server->listener, fd);
    }
}

static void on_ready(UNUSED int fd, UNUSED short what, void *context)
{
    struct http_server *server = context;
    timer_soon(&server->run);
}

struct http_server *http_server_open(struct event_base *loop, const struct listen_address *address,
                                     const struct limits *limits,
                                     const struct http_server_hooks *hooks, struct error *error)
{
    struct http_server *server = NEW(struct http_server);
    *server = (struct http_server){.loop = loop, .hooks = *hooks, .limits = *limits};
    server->listener = listener_open(loop, address, on_accepted, server, error);
    if (!server->listener) {
        free(server);
        return NULL;
    }
    server->daemon = allocated(MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_progress, server, MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, MHD_OPTION_NOTIFY_COMPLETED,
        on_completed, server, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_END));
    timer_init(&server->run, loop, run, server);
    int events = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    server->ready = loop_watch(loop, events, on_ready, server);
    return server;
}

void http_server_close(struct http_server *server)
{
    if (!server)
        return;
    /* One more pass sends the last answers, and may also find new requests. */
    server->closing = true;
    MHD_run(server->daemon);
    event_free(server->ready);
    MHD_stop_daemon(server->daemon);
    timer_release(&server->run);
    listener_close(server->listener);
    idle_strangers_release(&server->strangers);
    free(server);
}

void http_server_set_limits(struct http_server *server, const struct limits *limits)
{
    server->limits = *limits;
}

struct str http_server_address(const struct http_server *server, struct arena *arena)
{
    return listener_address(server->listener, arena);
}

bool http_server_busy(const struct http_server *server)
{
    return server->answers_owed > 0;
}
