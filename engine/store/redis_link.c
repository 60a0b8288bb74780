#include "engine/store/redis_link.h"

#include "engine/store/redis_tls.h"
#include "stdlib/base/alloc.h"

#include <event2/dns.h>
#include <hiredis/adapters/libevent.h>
#include <inttypes.h>
#include <stdlib.h>

struct redis_link {
    struct arena arena;
    struct event_base *loop;
    struct redis_url url;
    struct redis_link_hooks hooks;
    struct evdns_base *resolver;
    struct evdns_getaddrinfo_request *lookup;
    unsigned failed_dials; /* picks among the host's addresses */
    redisAsyncContext *connection;
    unsigned greetings; /* that still await their answers */
    bool open;
};

struct str redis_text(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_STRING ? (struct str){reply->str, reply->len} : STR("");
}

int64_t redis_int(const redisReply *reply)
{
    return reply->type == REDIS_REPLY_INTEGER ? reply->integer
                                              : strtoll(redis_text(reply).ptr, NULL, 10);
}

const redisReply *redis_item(const redisReply *reply, size_t index)
{
    static const redisReply nil = {.type = REDIS_REPLY_NIL};
    return reply->type == REDIS_REPLY_ARRAY && index < reply->elements ? reply->element[index]
                                                                       : &nil;
}

/* NOLINTNEXTLINE(misc-no-recursion): hiredis reads replies only a few levels deep */
static redisReply *copy_reply(struct arena *arena, const redisReply *reply)
{
    redisReply *copy = ARENA_NEW(arena, redisReply);
    *copy = *reply;
    copy->str = ARENA_ARRAY(arena, char, reply->len + 1);
    memcpy(copy->str, reply->str ? reply->str : "", reply->len);
    copy->element = ARENA_ARRAY(arena, redisReply *, reply->elements);
    for (size_t i = 0; i < reply->elements; i++)
        copy->element[i] = copy_reply(arena, reply->element[i]);
    return copy;
}

const redisReply *redis_copy(struct arena *arena, const redisReply *reply)
{
    return copy_reply(arena, reply);
}

void redis_put_count(struct buf *command, size_t words)
{
    buf_printf(command, "*%zu\r\n", words);
}

void redis_put_word(struct buf *command, struct str word)
{
    buf_printf(command, "$%zu\r\n", word.len);
    buf_add(command, word);
    buf_add(command, STR("\r\n"));
}

void redis_put_command(struct buf *command, const struct strs *words)
{
    redis_put_count(command, words->count);
    VEC_EACH (word, words)
        redis_put_word(command, *word);
}

/* Leaves the connection for hiredis to free, and its last callbacks without a link. */
static void let_go(struct redis_link *link)
{
    if (link->connection)
        link->connection->data = NULL;
    link->connection = NULL;
    link->failed_dials += !link->open;
    link->open = false;
}

void redis_link_hang_up(struct redis_link *link)
{
    redisAsyncContext *connection = link->connection;
    if (connection) {
        let_go(link);
        redisAsyncFree(connection);
    }
}

static void break_off(struct redis_link *link, const char *why, bool refused)
{
    struct error cause;
    error_format(&cause, 0, "%s", why);
    redis_link_hang_up(link);
    link->hooks.on_broken(link->hooks.context, cause.message, refused);
}

static void on_lost(const redisAsyncContext *connection, int status)
{
    struct redis_link *link = connection->data;
    if (!link || status == REDIS_OK)
        return;
    /* hiredis reports a failed handshake by errno, which is then 0. */
    bool handshake = link->url.tls && strcmp(connection->errstr, strerror(0)) == 0;
    let_go(link);
    break_off(link,
              handshake ? "TLS failed; check the server's certificate and name"
                        : connection->errstr,
              false);
}

/* The link, unless the reply shows that the connection is of no use now. A server that is still
 * loading its data, or has become a replica, may be followed by one that will do. */
static struct redis_link *link_to_answer(redisAsyncContext *connection, const redisReply *reply)
{
    struct redis_link *link = connection->data;
    if (!reply)
        on_lost(connection, REDIS_ERR);
    if (!link || !reply)
        return NULL;
    struct str refusal = str_from(reply->type == REDIS_REPLY_ERROR ? reply->str : NULL);
    if (!str_starts_with(refusal, STR("LOADING")) && !str_starts_with(refusal, STR("READONLY")))
        return link;
    break_off(link, refusal.ptr, false);
    return NULL;
}

static void on_reply(redisAsyncContext *connection, void *reply, UNUSED void *context)
{
    const struct redis_link *link = link_to_answer(connection, reply);
    if (link)
        link->hooks.on_reply(link->hooks.context, reply);
}

void redis_link_send(struct redis_link *link, struct str command)
{
    redisAsyncFormattedCommand(link->connection, on_reply, NULL, command.ptr, command.len);
}

/* Nothing is sent before these are answered, or it could reach the wrong database. */
static void on_greeted(redisAsyncContext *connection, void *answer, UNUSED void *context)
{
    const redisReply *reply = answer;
    struct redis_link *link = link_to_answer(connection, reply);
    if (link && reply->type == REDIS_REPLY_ERROR) {
        /* A server that lacks AUTH would repeat the password in its refusal. */
        bool repeats = link->url.password.len && strstr(reply->str, "unknown command");
        break_off(link, repeats ? "it does not know AUTH or SELECT" : reply->str, true);
    } else if (link && --link->greetings == 0) {
        link->open = true;
        link->hooks.on_open(link->hooks.context);
    }
}

static void greet(struct redis_link *link)
{
    const struct redis_url *url = &link->url;
    redisAsyncContext *connection = link->connection;
    link->greetings = url->password.len ? 2 : 1;
    if (url->user.len)
        redisAsyncCommand(connection, on_greeted, NULL, "AUTH %s %s", url->user.ptr,
                          url->password.ptr);
    else if (url->password.len)
        redisAsyncCommand(connection, on_greeted, NULL, "AUTH %s", url->password.ptr);
    redisAsyncCommand(connection, on_greeted, NULL, "SELECT %" PRIu64, url->database);
}

static bool connect_to(struct redis_link *link, const struct evutil_addrinfo *address,
                       struct error *error)
{
    char number[NI_MAXHOST] = "";
    getnameinfo(address->ai_addr, address->ai_addrlen, number, sizeof number, NULL, 0,
                NI_NUMERICHOST);
    redisAsyncContext *connection = allocated(redisAsyncConnect(number, (int)link->url.port));
    link->connection = connection;
    if (connection->err)
        return error_set(error, "%s", connection->errstr);
    if (link->url.tls && !redis_tls_start(&connection->c, link->url.host.ptr, error))
        return false;
    connection->data = link;
    redisEnableKeepAlive(&connection->c);
    redisLibeventAttach(connection, link->loop);
    redisAsyncSetConnectCallback(connection, on_lost);
    redisAsyncSetDisconnectCallback(connection, on_lost);
    greet(link);
    return true;
}

static void on_resolved(int result, struct evutil_addrinfo *addresses, void *context)
{
    if (result == EVUTIL_EAI_CANCEL)
        return;
    struct redis_link *link = context;
    link->lookup = NULL;
    if (result != 0) {
        break_off(link, evutil_gai_strerror(result), false);
        return;
    }
    const struct evutil_addrinfo *address = addresses;
    for (unsigned i = 0; i < link->failed_dials; i++)
        address = address->ai_next ? address->ai_next : addresses;
    if (address == addresses)
        link->failed_dials = 0;
    struct error error;
    if (!connect_to(link, address, &error))
        break_off(link, error.message, false);
    evutil_freeaddrinfo(addresses);
}

void redis_link_dial(struct redis_link *link)
{
    if (link->connection || link->lookup)
        return;
    struct evutil_addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_protocol = IPPROTO_TCP};
    link->lookup =
        evdns_getaddrinfo(link->resolver, link->url.host.ptr, NULL, &hints, on_resolved, link);
}

bool redis_link_is_open(const struct redis_link *link)
{
    return link->open;
}

const struct redis_url *redis_link_url(const struct redis_link *link)
{
    return &link->url;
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

struct redis_link *redis_link_new(struct event_base *loop, struct str url,
                                  const struct redis_link_hooks *hooks, struct error *error)
{
    struct redis_link *link = NEW(struct redis_link);
    if (!redis_url_parse(url, &link->arena, &link->url, error) ||
        (link->url.tls && !redis_tls_check(error))) {
        arena_release(&link->arena);
        free(link);
        return NULL;
    }
    link->loop = loop;
    link->hooks = *hooks;
    link->resolver = resolver_new(loop);
    return link;
}

static void free_resolver(UNUSED int fd, UNUSED short what, void *resolver)
{
    evdns_base_free(resolver, false);
}

void redis_link_free(struct redis_link *link)
{
    if (!link)
        return;
    redis_link_hang_up(link);
    /* A lookup that is cancelled uses its resolver once more, from the loop. */
    if (link->lookup) {
        evdns_getaddrinfo_cancel(link->lookup);
        event_base_once(link->loop, -1, EV_TIMEOUT, free_resolver, link->resolver,
                        &(struct timeval){.tv_sec = 1});
    } else {
        evdns_base_free(link->resolver, false);
    }
    arena_release(&link->arena);
    free(link);
}
