#include "engine/store/redis_client.h"

#include "engine/core/clock.h"
#include "engine/store/redis_tls.h"
#include "engine/store/redis_url.h"
#include "stdlib/base/alloc.h"

#include <event2/dns.h>
#include <hiredis/adapters/libevent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { REDIAL_MS = 100 };

struct command {
    char *bytes;
    size_t len;
    int64_t deadline_ms;
    redis_replied *replied;
    void *context;
    STAILQ_ENTRY(command) queue;
};

struct redis_client {
    struct arena arena;
    struct event_base *loop;
    struct redis_url url;
    int64_t patience_ms;
    STAILQ_HEAD(, command) commands; /* without an answer, oldest first */
    struct evdns_base *resolver;
    struct evdns_getaddrinfo_request *lookup;
    unsigned failed_dials; /* picks among the host's addresses */
    redisAsyncContext *connection;
    unsigned greetings; /* that still await their answers */
    bool ready;
    struct error problem; /* why the commands wait */
    struct timer dial;
    struct timer deadline;
};

struct str redis_text(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_STRING ? (struct str){reply->str, reply->len} : STR("");
}

static void watch_deadline(struct redis_client *client)
{
    const struct command *first = STAILQ_FIRST(&client->commands);
    int64_t left = first ? first->deadline_ms - clock_steady_ms() : 0;
    if (first)
        timer_start(&client->deadline, left > 0 ? left : 0);
    else
        timer_stop(&client->deadline);
}

static void end_first(struct redis_client *client, const redisReply *reply, const char *failure)
{
    struct command *command = STAILQ_FIRST(&client->commands);
    STAILQ_REMOVE_HEAD(&client->commands, queue);
    watch_deadline(client);
    struct error error;
    if (failure)
        error_format(&error, 0, "Redis at %s: %s", client->url.shown.ptr, failure);
    command->replied(command->context, failure ? NULL : reply, failure ? &error : NULL);
    redisFreeCommand(command->bytes);
    free(command);
}

/* Leaves the connection for hiredis to free, and its last callbacks without a client. */
static void let_go(struct redis_client *client)
{
    if (client->connection)
        client->connection->data = NULL;
    client->connection = NULL;
    client->failed_dials += !client->ready;
    client->ready = false;
    timer_start(&client->dial, REDIAL_MS);
}

static void hang_up(struct redis_client *client)
{
    redisAsyncContext *connection = client->connection;
    let_go(client);
    if (connection)
        redisAsyncFree(connection);
}

static void on_lost(const redisAsyncContext *connection, int status)
{
    struct redis_client *client = connection->data;
    if (client && status != REDIS_OK) {
        /* hiredis reports a failed handshake by errno, which is then 0. */
        bool handshake = client->url.tls && strcmp(connection->errstr, strerror(0)) == 0;
        error_format(&client->problem, 0, "%s",
                     handshake ? "TLS failed; check the server's certificate and name"
                               : connection->errstr);
        let_go(client);
    }
}

/* The client, unless the reply shows that the connection is of no use now. A server that is still
 * loading its data, or has become a replica, may be followed by one that will do. */
static struct redis_client *client_to_answer(redisAsyncContext *connection, const redisReply *reply)
{
    struct redis_client *client = connection->data;
    if (!reply)
        on_lost(connection, REDIS_ERR);
    if (!client || !reply)
        return NULL;
    struct str refusal = str_from(reply->type == REDIS_REPLY_ERROR ? reply->str : NULL);
    if (!str_starts_with(refusal, STR("LOADING")) && !str_starts_with(refusal, STR("READONLY")))
        return client;
    error_format(&client->problem, 0, "%s", refusal.ptr);
    hang_up(client);
    return NULL;
}

static void on_reply(redisAsyncContext *connection, void *answer, UNUSED void *context)
{
    const redisReply *reply = answer;
    struct redis_client *client = client_to_answer(connection, reply);
    if (client)
        end_first(client, reply, reply->type == REDIS_REPLY_ERROR ? reply->str : NULL);
}

static void transmit(struct redis_client *client, const struct command *command)
{
    redisAsyncFormattedCommand(client->connection, on_reply, NULL, command->bytes, command->len);
}

static void fail_until(struct redis_client *client, int64_t deadline_ms, const char *failure)
{
    for (const struct command *first;
         (first = STAILQ_FIRST(&client->commands)) && first->deadline_ms <= deadline_ms;)
        end_first(client, NULL, failure);
}

/* Nothing is sent before these are answered, or it could reach the wrong database. */
static void on_greeted(redisAsyncContext *connection, void *answer, UNUSED void *context)
{
    const redisReply *reply = answer;
    struct redis_client *client = client_to_answer(connection, reply);
    if (client && reply->type == REDIS_REPLY_ERROR) {
        /* A server that lacks AUTH would repeat the password in its refusal. */
        bool repeats = client->url.password.len && strstr(reply->str, "unknown command");
        hang_up(client);
        fail_until(client, clock_steady_ms() + client->patience_ms,
                   repeats ? "it does not know AUTH or SELECT" : reply->str);
    } else if (client && --client->greetings == 0) {
        client->ready = true;
        error_format(&client->problem, 0, "it does not answer");
        for (struct command *each = STAILQ_FIRST(&client->commands); each;
             each = STAILQ_NEXT(each, queue))
            transmit(client, each);
    }
}

static void greet(struct redis_client *client)
{
    const struct redis_url *url = &client->url;
    redisAsyncContext *connection = client->connection;
    client->greetings = url->password.len ? 2 : 1;
    if (url->user.len)
        redisAsyncCommand(connection, on_greeted, NULL, "AUTH %s %s", url->user.ptr,
                          url->password.ptr);
    else if (url->password.len)
        redisAsyncCommand(connection, on_greeted, NULL, "AUTH %s", url->password.ptr);
    redisAsyncCommand(connection, on_greeted, NULL, "SELECT %" PRIu64, url->database);
}

static bool connect_to(struct redis_client *client, const struct evutil_addrinfo *address)
{
    char number[NI_MAXHOST] = "";
    getnameinfo(address->ai_addr, address->ai_addrlen, number, sizeof number, NULL, 0,
                NI_NUMERICHOST);
    redisAsyncContext *connection = allocated(redisAsyncConnect(number, (int)client->url.port));
    client->connection = connection;
    if (connection->err)
        return error_set(&client->problem, "%s", connection->errstr);
    if (client->url.tls && !redis_tls_start(&connection->c, client->url.host.ptr, &client->problem))
        return false;
    connection->data = client;
    redisEnableKeepAlive(&connection->c);
    redisLibeventAttach(connection, client->loop);
    redisAsyncSetConnectCallback(connection, on_lost);
    redisAsyncSetDisconnectCallback(connection, on_lost);
    greet(client);
    return true;
}

static void on_resolved(int result, struct evutil_addrinfo *addresses, void *context)
{
    if (result == EVUTIL_EAI_CANCEL)
        return;
    struct redis_client *client = context;
    client->lookup = NULL;
    if (result != 0) {
        error_format(&client->problem, 0, "%s", evutil_gai_strerror(result));
        let_go(client);
        return;
    }
    const struct evutil_addrinfo *address = addresses;
    for (unsigned i = 0; i < client->failed_dials; i++)
        address = address->ai_next ? address->ai_next : addresses;
    if (address == addresses)
        client->failed_dials = 0;
    if (!connect_to(client, address))
        hang_up(client);
    evutil_freeaddrinfo(addresses);
}

static void dial(void *context)
{
    struct redis_client *client = context;
    if (client->connection || client->lookup || STAILQ_EMPTY(&client->commands))
        return;
    struct evutil_addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_protocol = IPPROTO_TCP};
    client->lookup = evdns_getaddrinfo(client->resolver, client->url.host.ptr, NULL, &hints,
                                       on_resolved, client);
}

/* Answers come in order, so a connection that owes one is of no more use. */
static void on_deadline(void *context)
{
    struct redis_client *client = context;
    struct error problem = client->problem;
    if (STAILQ_FIRST(&client->commands)->deadline_ms <= clock_steady_ms()) {
        hang_up(client);
        fail_until(client, clock_steady_ms(), problem.message);
    }
    watch_deadline(client);
}

void redis_client_send(struct redis_client *client, const struct strs *words,
                       redis_replied *replied, void *context)
{
    AUTO(arena_release) struct arena arena = {0};
    const char **texts = ARENA_ARRAY(&arena, const char *, words->count);
    size_t *lengths = ARENA_ARRAY(&arena, size_t, words->count);
    for (size_t i = 0; i < words->count; i++) {
        texts[i] = str_ptr(words->items[i]);
        lengths[i] = words->items[i].len;
    }
    struct command *command = NEW(struct command);
    *command = (struct command){.deadline_ms = clock_steady_ms() + client->patience_ms,
                                .replied = replied,
                                .context = context};
    command->len =
        (size_t)redisFormatCommandArgv(&command->bytes, (int)words->count, texts, lengths);
    if (!command->bytes)
        out_of_memory();
    STAILQ_INSERT_TAIL(&client->commands, command, queue);
    if (command == STAILQ_FIRST(&client->commands))
        watch_deadline(client);
    if (client->ready)
        transmit(client, command);
    else if (!timer_running(&client->dial))
        timer_soon(&client->dial);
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

struct redis_client *redis_client_new(struct event_base *loop, struct str url, int64_t patience_ms,
                                      struct error *error)
{
    struct redis_client *client = NEW(struct redis_client);
    if (!redis_url_parse(url, &client->arena, &client->url, error) ||
        (client->url.tls && !redis_tls_check(error))) {
        arena_release(&client->arena);
        free(client);
        return NULL;
    }
    client->loop = loop;
    client->patience_ms = patience_ms;
    client->resolver = resolver_new(loop);
    error_format(&client->problem, 0, "it does not answer");
    STAILQ_INIT(&client->commands);
    timer_init(&client->dial, loop, dial, client);
    timer_init(&client->deadline, loop, on_deadline, client);
    return client;
}

static void free_resolver(UNUSED int fd, UNUSED short what, void *resolver)
{
    evdns_base_free(resolver, false);
}

void redis_client_close(struct redis_client *client)
{
    hang_up(client);
    fail_until(client, INT64_MAX, "the connection was closed");
    /* A lookup that is cancelled uses its resolver once more, from the loop. */
    if (client->lookup) {
        evdns_getaddrinfo_cancel(client->lookup);
        event_base_once(client->loop, -1, EV_TIMEOUT, free_resolver, client->resolver,
                        &(struct timeval){.tv_sec = 1});
    } else {
        evdns_base_free(client->resolver, false);
    }
    timer_release(&client->dial);
    timer_release(&client->deadline);
    arena_release(&client->arena);
    free(client);
}
