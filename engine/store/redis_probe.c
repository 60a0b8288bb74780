#include "engine/store/redis_probe.h"

#include "engine/store/redis_client.h"

enum { PATIENCE_MS = 2000 };

static const struct setting {
    struct str name;
    const char *value;
} durable_settings[] = {
    {STR_INIT("appendonly"), "yes"},
    {STR_INIT("appendfsync"), "always"},
    {STR_INIT("maxmemory-policy"), "noeviction"},
};

struct probe {
    struct event_base *loop;
    struct error *error;
    const struct setting *setting;
    bool passed;
};

static void on_listed(void *context, UNUSED const struct store_answer *answer,
                      const struct error *error)
{
    struct probe *probe = context;
    probe->passed = !error;
    if (error)
        *probe->error = *error;
    event_base_loopbreak(probe->loop);
}

static void on_setting(void *context, const redisReply *reply, UNUSED const struct error *error)
{
    struct probe *probe = context;
    probe->passed = reply && reply->elements == 2 &&
                    str_is(redis_text(reply->element[1]), probe->setting->value);
    event_base_loopbreak(probe->loop);
}

static bool is_durable(struct probe *probe, struct str url)
{
    struct redis_client *client = redis_client_new(probe->loop, url, PATIENCE_MS, probe->error);
    for (size_t i = 0; client && probe->passed && i < COUNT_OF(durable_settings); i++) {
        probe->setting = &durable_settings[i];
        struct str words[] = {STR("CONFIG"), STR("GET"), probe->setting->name};
        redis_client_send(client, &(struct strs){words, .count = COUNT_OF(words)}, on_setting,
                          probe);
        event_base_dispatch(probe->loop);
    }
    if (client)
        redis_client_close(client);
    return client && probe->passed;
}

bool redis_probe(const struct placement *placement, bool *durable, struct error *error)
{
    struct probe probe = {loop_new(), .error = error};
    struct backend *backend = placement_open(placement, probe.loop, PATIENCE_MS, error);
    if (backend) {
        backend->run(backend, &(struct store_order){.verb = STORE_LIST}, on_listed, &probe);
        event_base_dispatch(probe.loop);
        backend->close(backend);
    }
    bool answers = probe.passed;
    *durable = answers && is_durable(&probe, placement->redis_url);
    event_base_free(probe.loop);
    return answers;
}
