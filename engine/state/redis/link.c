#include "engine/state/redis/link.h"

#include "engine/os/clock.h"
#include "engine/state/redis/sentinel.h"
#include "engine/state/redis/socket.h"
#include "engine/state/redis/tls.h"
#include "stdlib/base/alloc.h"

#include <stdlib.h>

/* From a replica's promotion until every Sentinel knows of it. */
enum { FAILOVER_NEWS_MS = 3000 };

enum link_state { LINK_DOWN, LINK_SEEKING, LINK_DIALLING, LINK_OPEN };

struct redis_link {
    struct arena arena;
    struct redis_url url;
    struct redis_link_hooks hooks;
    struct redis_socket *socket;
    enum link_state state;

    struct redis_sentinel *sentinel; /* NULL if the URL names the server */
    struct redis_server primary;     /* that a Sentinel named last; it owns its host */
    int64_t suspect_until_ms;
    bool has_replica;
};

void redis_link_hang_up(struct redis_link *link)
{
    if (link->sentinel)
        redis_sentinel_rest(link->sentinel, link->state == LINK_DIALLING);
    if (link->state == LINK_OPEN)
        link->suspect_until_ms = clock_steady_ms() + FAILOVER_NEWS_MS;
    link->state = LINK_DOWN;
    redis_socket_hang_up(link->socket);
}

static void break_off(void *context, const char *why, bool refused)
{
    struct redis_link *link = context;
    redis_link_hang_up(link);
    link->hooks.on_broken(link->hooks.context, why, refused);
}

static void open_up(struct redis_link *link)
{
    link->state = LINK_OPEN;
    link->hooks.on_open(link->hooks.context);
}

static void on_connected(void *context)
{
    struct redis_link *link = context;
    if (link->sentinel)
        redis_socket_send_words(link->socket, WORDS(STR("ROLE")));
    else
        open_up(link);
}

bool redis_role_has_replica(const redisReply *role)
{
    return redis_item(role, 2)->elements;
}

/* A primary that is found alone just after a break may have been replaced by its replica. */
static void check_role(struct redis_link *link, const redisReply *role)
{
    link->has_replica = redis_role_has_replica(role);
    if (role->type == REDIS_REPLY_ERROR)
        break_off(link, role->str, true);
    else if (!str_is(redis_text(redis_item(role, 0)), "master"))
        break_off(link, "the server that Sentinel names is not a primary", false);
    else if (!link->has_replica && clock_steady_ms() < link->suspect_until_ms)
        break_off(link, "it has no replica, so a failover may be under way", false);
    else
        open_up(link);
}

static void on_reply(void *context, const redisReply *reply)
{
    struct redis_link *link = context;
    if (link->state == LINK_OPEN)
        link->hooks.on_reply(link->hooks.context, reply);
    else
        check_role(link, reply);
}

static void on_primary(void *context, struct str host, uint64_t port)
{
    struct redis_link *link = context;
    bool moved = !str_eq(host, link->primary.host) || port != link->primary.port;
    if (link->state != LINK_SEEKING) {
        if (moved)
            break_off(link, "Sentinel names another primary", false);
        return;
    }
    if (moved) {
        str_free(&link->primary.host);
        link->primary.host = str_clone(host);
        link->primary.port = port;
        link->suspect_until_ms = 0;
    }
    link->state = LINK_DIALLING;
    redis_socket_dial(link->socket, &link->primary);
}

/* A primary that was found is kept while the Sentinels are silent. */
static void on_sentinels_failed(void *context, const char *why, bool refused)
{
    const struct redis_link *link = context;
    if (link->state == LINK_SEEKING)
        break_off(context, why, refused);
}

void redis_link_dial(struct redis_link *link)
{
    if (link->state != LINK_DOWN)
        return;
    link->state = link->sentinel ? LINK_SEEKING : LINK_DIALLING;
    if (link->sentinel)
        redis_sentinel_follow(link->sentinel);
    else
        redis_socket_dial(link->socket, &link->url.server);
}

void redis_link_send_joined(struct redis_link *link, const struct strs *opening, struct str encoded,
                            size_t count)
{
    AUTO(buf_release) struct buf command = {0};
    redis_put_count(&command, opening->count + count);
    VEC_EACH (word, opening)
        redis_put_word(&command, *word);
    buf_add(&command, encoded);
    redis_socket_send(link->socket, buf_str(&command));
}

void redis_link_send_words(struct redis_link *link, const struct strs *words)
{
    redis_socket_send_words(link->socket, words);
}

bool redis_link_is_open(const struct redis_link *link)
{
    return link->state == LINK_OPEN;
}

bool redis_link_had_replica(const struct redis_link *link)
{
    return link->has_replica;
}

const struct redis_url *redis_link_url(const struct redis_link *link)
{
    return &link->url;
}

struct redis_link *redis_link_new(struct event_base *loop, struct str url,
                                  const struct redis_link_hooks *hooks, struct error *error)
{
    struct redis_link *link = NEW(struct redis_link);
    if (!redis_url_parse(url, &link->arena, &link->url, error) ||
        (link->url.server.tls && !redis_tls_check(error))) {
        arena_release(&link->arena);
        free(link);
        return NULL;
    }
    link->hooks = *hooks;
    link->socket =
        redis_socket_new(loop, &(struct redis_link_hooks){on_connected, on_reply, break_off, link});
    if (link->url.sentinels.count) {
        link->primary = link->url.server;
        link->sentinel = redis_sentinel_new(
            loop, &link->url,
            &(struct redis_sentinel_hooks){on_primary, on_sentinels_failed, link});
    }
    return link;
}

void redis_link_free(struct redis_link *link)
{
    if (!link)
        return;
    redis_sentinel_free(link->sentinel);
    redis_socket_free(link->socket);
    str_free(&link->primary.host);
    arena_release(&link->arena);
    free(link);
}
