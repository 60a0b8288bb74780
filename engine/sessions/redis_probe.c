#include "engine/sessions/redis_probe.h"

#include "engine/state/redis/client.h"

#include <stdlib.h>

enum { PATIENCE_MS = 3000, OLDEST_VERSION = 7 };

struct probe {
    struct event_base *loop;
    struct arena *arena;
    struct error *error;
    const redisReply *reply;
    bool passed;
};

static void conclude(struct probe *probe, const struct error *error)
{
    probe->passed = !error;
    if (error)
        *probe->error = *error;
    event_base_loopbreak(probe->loop);
}

static void on_listed(void *probe, UNUSED const struct store_answer *answer,
                      const struct error *error)
{
    conclude(probe, error);
}

bool redis_probe_sessions(const struct placement *placement, struct error *error)
{
    struct probe probe = {loop_new(), .error = error};
    struct backend *backend = placement_open(placement, probe.loop, PATIENCE_MS, error);
    if (backend) {
        backend->run(backend, &(struct store_order){.verb = STORE_LIST}, on_listed, &probe);
        event_base_dispatch(probe.loop);
        backend->close(backend);
    }
    event_base_free(probe.loop);
    return probe.passed;
}

static void on_replied(void *context, const redisReply *reply, const struct error *error)
{
    struct probe *probe = context;
    probe->reply = reply ? redis_copy(probe->arena, reply) : NULL;
    conclude(probe, error);
}

static const redisReply *ask(struct probe *probe, struct redis_client *client,
                             const struct strs *words)
{
    redis_client_send(client, words, on_replied, probe);
    event_base_dispatch(probe->loop);
    return probe->reply;
}

static struct str field(struct str info, const char *name)
{
    for (struct str line; str_cut(info, '\n', &line, &info);) {
        if (str_consume(&line, str_from(name)) && str_consume(&line, STR(":")))
            return str_first(line, line.len - str_ends_with(line, STR("\r")));
    }
    return STR("");
}

static struct str why_unfit(struct str info, struct arena *arena)
{
    struct str version = field(info, "redis_version");
    if (strtol(version.ptr, NULL, 10) < OLDEST_VERSION)
        return arena_printf(arena, "its version is %.*s, and a cluster needs %d or later",
                            STR_ARG(version), OLDEST_VERSION);
    if (!str_is(field(info, "redis_mode"), "standalone") &&
        !str_is(field(info, "server_mode"), "standalone"))
        return STR("it is a Redis Cluster or a Sentinel; the engine needs one primary, which a "
                   "redis+sentinel:// URL can find");
    return str_is(field(info, "role"), "master") ? STR("") : STR("it is a replica");
}

/* INFO shows all but appendfsync, which is NULL where CONFIG is disabled. */
static void add_risks(struct str info, const redisReply *fsync, bool watched, struct arena *arena,
                      struct strs *risks)
{
    bool has_replica = strtol(field(info, "connected_slaves").ptr, NULL, 10);
    const struct {
        bool applies;
        const char *text;
    } all[] = {
        {!str_is(field(info, "aof_enabled"), "1"),
         "without appendonly yes, a restart loses answered turns"},
        {!fsync, "CONFIG is refused, so check yourself that it has appendfsync always"},
        {fsync && !str_is(redis_text(redis_item(fsync, 1)), "always"),
         "without appendfsync always, a crash loses the last answered turns"},
        {!str_is(field(info, "maxmemory_policy"), "noeviction"),
         "without maxmemory-policy noeviction, it drops data when it is full"},
        {has_replica && !field(info, "min_slaves_good_slaves").len,
         "without min-replicas-to-write 1, a failover loses what it took while it had no replica"},
        {watched && !has_replica, "it has no replica for Sentinel to promote"},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i].applies)
            strs_push(arena, risks, str_from(all[i].text));
    }
}

bool redis_probe_server(struct str url, struct arena *arena, struct redis_profile *profile,
                        struct error *error)
{
    struct redis_url parsed;
    if (!redis_url_parse(url, arena, &parsed, error))
        return false;
    struct probe probe = {loop_new(), arena, .error = error};
    struct redis_client *client = redis_client_new(probe.loop, url, PATIENCE_MS, error);
    const redisReply *info = client ? ask(&probe, client, WORDS(STR("INFO"))) : NULL;
    if (info) {
        *profile =
            (struct redis_profile){parsed.shown, .unfit = why_unfit(redis_text(info), arena)};
        add_risks(redis_text(info),
                  ask(&probe, client, WORDS(STR("CONFIG"), STR("GET"), STR("appendfsync"))),
                  parsed.sentinels.count, arena, &profile->risks);
    }
    if (client)
        redis_client_close(client);
    event_base_free(probe.loop);
    return info;
}
