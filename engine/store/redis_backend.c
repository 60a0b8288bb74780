/* The shared store. Each order is one script, which Redis runs whole. An agent's keys are:
 *
 *     ocl:AGENT:version        of this format
 *     ocl:AGENT:session:KEY    a list of lines
 *     ocl:AGENT:lasting        the sessions' keys, scored by their last activity
 *     ocl:AGENT:one-off        the same
 *     ocl:AGENT:appended:ID    for a minute, so that an append that is sent again is not doubled
 *
 * An agent's id has no colon, so no session key can name a key of another agent. */
#include "engine/store/backend.h"
#include "engine/store/redis_client.h"
#include "stdlib/base/random.h"

#include <inttypes.h>
#include <stdlib.h>

enum { APPEND_ID_BYTES = 12, KEY_COUNT = 5, REMEMBERED_MS = 60000 };

/* A script answers with the stored version, a number and a list. */
#define SCRIPT(body)                                                                               \
    STR_INIT(                                                                                      \
        "local stamp, lines, kind, other_kind, appended = unpack(KEYS)\n"                          \
        "local ours, session, active, cursor, limit, page, order, memory = unpack(ARGV, 1, 8)\n"   \
        "local version, number, list = redis.call('GET', stamp) or ours, 0, {}\n"                  \
        "if version == ours then\n" body "end\n"                                                   \
        "return {tonumber(version) or 0, number, list}")

static const struct str scripts[] = {
    [STORE_APPEND] = SCRIPT("if redis.call('EXISTS', appended) == 0 then\n"
                            "  redis.call('SETNX', stamp, ours)\n"
                            "  redis.call('SET', appended, '', 'PX', memory)\n"
                            "  redis.call('ZREM', other_kind, session)\n"
                            "  redis.call('ZADD', kind, active, session)\n"
                            "  for i = 9, #ARGV do redis.call('RPUSH', lines, ARGV[i]) end\n"
                            "end\n"),
    [STORE_READ] =
        SCRIPT("number = redis.call('LLEN', lines)\n"
               "if cursor ~= '0' then number = math.min(number, tonumber(cursor)) end\n"
               "local room = tonumber(page)\n"
               "while number > 0 and room > 0 do\n"
               "  local some = redis.call('LRANGE', lines, math.max(number - 32, 0),"
               " number - 1)\n"
               "  for i = #some, 1, -1 do\n"
               "    if room <= 0 then break end\n"
               "    list[#list + 1], room, number = some[i], room - #some[i], number - 1\n"
               "  end\n"
               "end\n"),
    [STORE_LIST] = SCRIPT("number = redis.call('ZCARD', kind)\n"
                          "if limit ~= '0' then\n"
                          "  list = redis.call(order, kind, 0, limit - 1, 'WITHSCORES')\n"
                          "end\n"),
    [STORE_REMOVE] = SCRIPT("local last = redis.call('ZSCORE', kind, session)\n"
                            "if last and tonumber(last) <= tonumber(active) then\n"
                            "  redis.call('UNLINK', lines)\n"
                            "  redis.call('ZREM', kind, session)\n"
                            "end\n"),
};

struct redis_backend {
    struct backend interface;
    struct redis_client *client;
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
    } else {
        errand->answer.cursor = number;
        for (size_t i = 0; i < list->elements; i++)
            strs_push(&errand->arena, &errand->answer.lines, redis_text(list->element[i]));
    }
    return backend_check_version("the agent's data in Redis", reply->element[0]->integer,
                                 &errand->error);
}

static void on_reply(void *context, const redisReply *reply, const struct error *error)
{
    const struct exchange *exchange = context;
    if (error)
        exchange->errand->error = *error;
    exchange->errand->failed = error || !take_reply(exchange, reply);
    errand_end(exchange->errand);
}

static struct str key_of(const struct redis_backend *backend, struct arena *arena, const char *kind,
                         struct str name)
{
    AUTO(buf_release) struct buf key = {0};
    buf_printf(&key, "ocl:%s:%s", backend->agent.ptr, kind);
    buf_add(&key, name);
    return arena_copy(arena, buf_str(&key));
}

static struct str number_word(struct arena *arena, uint64_t number)
{
    return arena_printf(arena, "%" PRIu64, number);
}

static void run(struct backend *interface, const struct store_order *order, backend_done *done,
                void *context)
{
    struct redis_backend *backend = CONTAINER_OF(interface, struct redis_backend, interface);
    struct errand *errand = errand_new(done, context);
    struct arena *arena = &errand->arena;
    const struct str opening[] = {
        STR("EVAL"),
        scripts[order->verb],
        number_word(arena, KEY_COUNT),
        key_of(backend, arena, "version", STR("")),
        key_of(backend, arena, "session:", order->session),
        key_of(backend, arena, order->one_off ? "one-off" : "lasting", STR("")),
        key_of(backend, arena, order->one_off ? "lasting" : "one-off", STR("")),
        key_of(backend, arena, "appended:", random_hex(arena, APPEND_ID_BYTES)),
        number_word(arena, STORE_FORMAT_VERSION),
        order->session,
        number_word(arena, order->active_ms),
        number_word(arena, order->cursor),
        number_word(arena, order->limit),
        number_word(arena, STORE_PAGE_BYTES),
        order->oldest_first ? STR("ZRANGE") : STR("ZREVRANGE"),
        number_word(arena, (uint64_t)backend->patience_ms + REMEMBERED_MS),
    };
    struct strs words = {0};
    for (size_t i = 0; i < COUNT_OF(opening); i++)
        strs_push(arena, &words, opening[i]);
    VEC_EACH (line, &order->lines)
        strs_push(arena, &words, *line);
    struct exchange *exchange = ARENA_NEW(arena, struct exchange);
    *exchange = (struct exchange){errand, order->verb, order->one_off};
    redis_client_send(backend->client, &words, on_reply, exchange);
}

static void close_backend(struct backend *interface)
{
    struct redis_backend *backend = CONTAINER_OF(interface, struct redis_backend, interface);
    redis_client_close(backend->client);
    str_free(&backend->agent);
    free(backend);
}

struct backend *redis_backend_open(struct event_base *loop, struct str url, struct str agent,
                                   int64_t patience_ms, struct error *error)
{
    struct redis_client *client = redis_client_new(loop, url, patience_ms, error);
    if (!client)
        return NULL;
    struct redis_backend *backend = NEW(struct redis_backend);
    *backend = (struct redis_backend){{run, close_backend}, client, str_clone(agent), patience_ms};
    return &backend->interface;
}
