#include "engine/state/redis/sentinel.h"

#include "engine/state/redis/socket.h"
#include "stdlib/base/alloc.h"

#include <stdlib.h>

enum { PATIENCE_MS = 500, EVERY_MS = 500 };

struct redis_sentinel {
    const struct redis_url *url;
    struct redis_sentinel_hooks hooks;
    struct redis_socket *socket;
    uint32_t asked;     /* which of the URL's */
    uint32_t failures;  /* in a row */
    uint32_t refusals;  /* among those */
    struct error cause; /* of a refusal if there was one, since that says more */
    struct timer next;
    struct timer deadline;
};

static void pass_on(struct redis_sentinel *sentinel)
{
    sentinel->asked = (sentinel->asked + 1) % sentinel->url->sentinels.count;
}

static void on_broken(void *context, const char *why, bool refused)
{
    struct redis_sentinel *sentinel = context;
    if (refused || !sentinel->refusals)
        error_format(&sentinel->cause, 0, "%s: %s",
                     refused ? "Sentinel refuses" : "no Sentinel answers", why);
    redis_socket_hang_up(sentinel->socket);
    timer_stop(&sentinel->deadline);
    pass_on(sentinel);
    sentinel->refusals += refused;
    if (++sentinel->failures < sentinel->url->sentinels.count) {
        timer_start(&sentinel->next, 0);
        return;
    }
    bool all_refused = sentinel->refusals == sentinel->failures;
    sentinel->failures = sentinel->refusals = 0;
    timer_start(&sentinel->next, EVERY_MS);
    sentinel->hooks.on_failed(sentinel->hooks.context, sentinel->cause.message, all_refused);
}

static void on_deadline(void *sentinel)
{
    on_broken(sentinel, "it takes too long", false);
}

static void on_reply(void *context, const redisReply *reply)
{
    struct redis_sentinel *sentinel = context;
    struct str host = redis_text(redis_item(reply, 0));
    uint64_t port = 0;
    if (!host.len || !str_to_uint(redis_text(redis_item(reply, 1)), UINT16_MAX, &port)) {
        on_broken(sentinel,
                  reply->type == REDIS_REPLY_ERROR ? reply->str : "it knows no such service", true);
        return;
    }
    sentinel->failures = sentinel->refusals = 0;
    timer_stop(&sentinel->deadline);
    timer_start(&sentinel->next, EVERY_MS);
    sentinel->hooks.on_primary(sentinel->hooks.context, host, port);
}

static void ask(void *context)
{
    struct redis_sentinel *sentinel = context;
    const struct redis_url *url = sentinel->url;
    timer_start(&sentinel->deadline, PATIENCE_MS);
    if (redis_socket_is_open(sentinel->socket))
        redis_socket_send_words(
            sentinel->socket, WORDS(STR("SENTINEL"), STR("get-master-addr-by-name"), url->service));
    else
        redis_socket_dial(sentinel->socket, &url->sentinels.items[sentinel->asked]);
}

void redis_sentinel_follow(struct redis_sentinel *sentinel)
{
    timer_soon(&sentinel->next);
}

void redis_sentinel_rest(struct redis_sentinel *sentinel, bool doubt)
{
    redis_socket_hang_up(sentinel->socket);
    timer_stop(&sentinel->next);
    timer_stop(&sentinel->deadline);
    sentinel->failures = sentinel->refusals = 0;
    if (doubt)
        pass_on(sentinel);
}

struct redis_sentinel *redis_sentinel_new(struct event_base *loop, const struct redis_url *url,
                                          const struct redis_sentinel_hooks *hooks)
{
    struct redis_sentinel *sentinel = NEW(struct redis_sentinel);
    sentinel->url = url;
    sentinel->hooks = *hooks;
    sentinel->socket =
        redis_socket_new(loop, &(struct redis_link_hooks){ask, on_reply, on_broken, sentinel});
    timer_init(&sentinel->next, loop, ask, sentinel);
    timer_init(&sentinel->deadline, loop, on_deadline, sentinel);
    return sentinel;
}

void redis_sentinel_free(struct redis_sentinel *sentinel)
{
    if (!sentinel)
        return;
    redis_socket_free(sentinel->socket);
    timer_release(&sentinel->next);
    timer_release(&sentinel->deadline);
    free(sentinel);
}
