/* The shared store. Each order is one run of sessions.lua, which Redis runs whole. */
#include "engine/sessions/backend.h"
#include "engine/state/redis/client.h"
#include "stdlib/base/random.h"

#include <stdlib.h>

enum { APPEND_ID_BYTES = 12, REMEMBERED_MS = 60000 };

EMBED(sessions_lua, "engine/sessions/sessions.lua");

struct redis_backend {
    struct backend interface;
    struct redis_client *client;
    struct str cluster_prefix;
    struct str agent;
    int64_t patience_ms;
};

struct exchange {
    struct errand *errand;
    enum store_verb verb;
    bool one_off;
};

static void take_sessions(const struct exchange *exchange, const redisReply *list)
{
    struct errand *errand = exchange->errand;
    for (size_t i = 0; i + 1 < list->elements; i += 2)
        *VEC_PUSH(&errand->arena, &errand->answer.sessions) = (struct session_entry){
            redis_text(list->element[i]), strtoull(redis_text(list->element[i + 1]).ptr, NULL, 10),
            exchange->one_off};
}

static bool take_reply(const struct exchange *exchange, const redisReply *reply)
{
    struct errand *errand = exchange->errand;
    if (reply->type != REDIS_REPLY_ARRAY || reply->elements != 3)
        return error_set(&errand->error, "Redis gave an answer of the wrong shape");
    uint64_t number = (uint64_t)reply->element[1]->integer;
    const redisReply *list = reply->element[2];
    if (exchange->verb == STORE_LIST) {
        errand->answer.total = number;
        take_sessions(exchange, list);
    } else if (exchange->verb == STORE_FETCH) {
        errand->answer.bytes = redis_text(redis_item(list, 0));
    } else {
        errand->answer.cursor = number;
        for (size_t i = 0; i < list->elements; i++)
            strs_push(&errand->arena, &errand->answer.lines, redis_text(list->element[i]));
    }
    return backend_check_version("the agent's data in Redis", reply->element[0]->integer,
                                 STORE_FORMAT_VERSION, &errand->error);
}

static void on_reply(void *context, const redisReply *reply, const struct error *error)
{
    const struct exchange *exchange = context;
    if (error)
        exchange->errand->error = *error;
    exchange->errand->failed = error || !take_reply(exchange, reply);
    errand_end(exchange->errand);
}

static void push_all(struct arena *arena, struct strs *words, const struct strs *more)
{
    VEC_EACH (word, more)
        strs_push(arena, words, *word);
}

/* Sends the order's verb, with these arguments and then its blobs and its lines. */
static void send_order(const struct redis_backend *backend, const struct store_order *order,
                       struct errand *errand, const struct strs *args)
{
    struct exchange *exchange = ARENA_NEW(&errand->arena, struct exchange);
    *exchange = (struct exchange){errand, order->verb, order->one_off};
    const struct strs *opening =
        WORDS(backend->cluster_prefix, backend->agent, NUMBER(STORE_FORMAT_VERSION),
              str_from(store_verb_names[order->verb]), order->session, FLAG(order->one_off));
    struct strs words = {0};
    push_all(&errand->arena, &words, opening);
    push_all(&errand->arena, &words, args);
    VEC_EACH (blob, &order->blobs)
        push_all(&errand->arena, &words, WORDS(blob->sha256, blob->bytes));
    push_all(&errand->arena, &words, &order->lines);
    /* In a cluster, whatever gives out a turn's reply first waits for a replica. */
    bool writes = order->verb == STORE_APPEND || order->verb == STORE_REMOVE;
    (writes && !backend->cluster_prefix.len ? redis_client_write : redis_client_send)(
        backend->client, &words, on_reply, exchange);
}

static void run(struct backend *interface, const struct store_order *order, backend_done *done,
                void *context)
{
    const struct redis_backend *backend = CONTAINER_OF(interface, struct redis_backend, interface);
    struct errand *errand = errand_new(done, context);
    switch (order->verb) {
    case STORE_APPEND:
        send_order(backend, order, errand,
                   WORDS(random_hex(&errand->arena, APPEND_ID_BYTES),
                         NUMBER(backend->patience_ms + REMEMBERED_MS), NUMBER(order->active_ms),
                         order->fence.key, order->fence.ticket, NUMBER(order->blobs.count)));
        break;
    case STORE_READ:
        send_order(backend, order, errand,
                   WORDS(NUMBER(order->cursor), NUMBER(STORE_PAGE_BYTES), order->fence.key,
                         order->fence.ticket));
        break;
    case STORE_FETCH:
        send_order(backend, order, errand,
                   WORDS(order->sha256, order->fence.key, order->fence.ticket));
        break;
    case STORE_LIST:
        send_order(backend, order, errand, WORDS(NUMBER(order->limit), FLAG(order->oldest_first)));
        break;
    case STORE_REMOVE:
        send_order(backend, order, errand, WORDS(NUMBER(order->active_ms)));
        break;
    }
}

static void close_backend(struct backend *interface)
{
    struct redis_backend *backend = CONTAINER_OF(interface, struct redis_backend, interface);
    redis_client_close(backend->client);
    str_free(&backend->cluster_prefix);
    str_free(&backend->agent);
    free(backend);
}

struct backend *redis_backend_open(struct event_base *loop, struct str url,
                                   struct str cluster_prefix, struct str agent, int64_t patience_ms,
                                   struct error *error)
{
    struct redis_client *client = redis_client_new(loop, url, patience_ms, error);
    if (!client)
        return NULL;
    redis_client_use_script(client, str_from(sessions_lua));
    struct redis_backend *backend = NEW(struct redis_backend);
    *backend = (struct redis_backend){
        {run, close_backend}, client, str_clone(cluster_prefix), str_clone(agent), patience_ms};
    return &backend->interface;
}
