#include "engine/providers/endpoint.h"

#include "engine/os/clock.h"
#include "stdlib/base/json_reader.h"

#include <ctype.h>

/* Credit may be added, or a plan changed. */
enum { LOWERED_CAP_MS = 600000 };

static struct str use_secret(struct endpoint *endpoint, const struct worker_secrets *secrets,
                             struct str name, bool required)
{
    struct str value = worker_secret(secrets, name);
    if (value.len) {
        strs_push(endpoint->arena, &endpoint->secrets, value);
    } else if (name.len && required) {
        endpoint->missing = name;
        endpoint->unusable = arena_printf(endpoint->arena, "%.*s is not set", STR_ARG(name));
    }
    return value;
}

static void find_keys(struct endpoint *endpoint, const struct worker_secrets *secrets)
{
    const struct model *model = &endpoint->model;
    VEC_EACH (source, &model->keys) {
        struct str value = use_secret(endpoint, secrets, source->secret, false);
        if (value.len)
            *VEC_PUSH(endpoint->arena, &endpoint->keys) =
                (struct endpoint_key){source, .value = value};
    }
    if (!endpoint->keys.count && model->keys.count)
        use_secret(endpoint, secrets, model->keys.items[0].secret, !model->key_optional);
}

static void make_headers(struct endpoint *endpoint, const struct worker_secrets *secrets)
{
    struct arena *arena = endpoint->arena;
    strs_push(arena, &endpoint->headers, STR("Content-Type: application/json"));
    VEC_EACH (header, &endpoint->model.headers) {
        struct str value = use_secret(endpoint, secrets, header->secret, true);
        strs_push(arena, &endpoint->headers, ARENA_CONCAT(arena, header->name, STR(": "), value));
        if (str_eq_ascii_nocase(header->name, STR("Authorization")))
            endpoint->keys.count = 0;
    }
    if (endpoint->provider->add_headers)
        endpoint->provider->add_headers(arena, &endpoint->headers, &endpoint->model);
}

struct endpoint endpoint_make(struct arena *arena, const struct model *model,
                              const struct worker_secrets *secrets)
{
    struct endpoint endpoint = {
        .arena = arena,
        .model = *model,
        .provider = provider_for(model),
        .name = ARENA_CONCAT(arena, model->provider, STR("/"), model->id),
    };
    if (!endpoint.provider) {
        endpoint.unusable = str_or(model->unusable, STR("the engine does not speak its API"));
        return endpoint;
    }
    endpoint.has_facts = !endpoint.provider->facts_path;
    find_keys(&endpoint, secrets);
    str_cut(str_or(model->base.url, use_secret(&endpoint, secrets, model->base.secret, true)), '?',
            &endpoint.base, &endpoint.query);
    while (str_ends_with(endpoint.base, STR("/")))
        endpoint.base.len--;
    /* The compiler cannot do this for a URL that comes from a variable. */
    if (str_ends_with(endpoint.base, STR("/v1")) && endpoint.provider->base_is_root)
        endpoint.base.len -= strlen("/v1");
    make_headers(&endpoint, secrets);
    return endpoint;
}

struct endpoint_key *endpoint_key(const struct endpoint *endpoint)
{
    struct endpoint_key *best = endpoint->keys.count ? endpoint->keys.items : NULL;
    VEC_EACH (key, &endpoint->keys) {
        if (!key->resting_until_ms || key->resting_until_ms <= clock_steady_ms())
            return key;
        if (key->resting_until_ms < best->resting_until_ms)
            best = key;
    }
    return best;
}

void endpoint_replace_key(struct endpoint *endpoint, struct endpoint_key *key, struct str value)
{
    *key = (struct endpoint_key){key->source, .value = arena_copy(endpoint->arena, value)};
    strs_push(endpoint->arena, &endpoint->secrets, key->value);
}

static void add_escaped_id(struct buf *url, struct str id)
{
    str_consume(&id, STR("models/"));
    for (size_t i = 0; i < id.len; i++) {
        unsigned char c = (unsigned char)id.ptr[i];
        buf_printf(url, isalnum(c) || (c && strchr("-._@/", c)) ? "%c" : "%%%02X", c);
    }
}

struct str endpoint_url(const struct endpoint *endpoint, const char *path, struct arena *arena)
{
    AUTO(buf_release) struct buf id = {0};
    struct str before;
    struct str after;
    if (str_cut(str_from(path), '*', &before, &after))
        add_escaped_id(&id, endpoint->model.id);
    struct str joint = !endpoint->query.len ? STR("") : strchr(path, '?') ? STR("&") : STR("?");
    return ARENA_CONCAT(arena, endpoint->base, before, buf_str(&id), after, joint, endpoint->query);
}

struct strs endpoint_headers(const struct endpoint *endpoint, const struct endpoint_key *key,
                             struct arena *arena)
{
    const char *const openings[] = {[KEY_HEADER_USUAL] = endpoint->provider->key_header,
                                    [KEY_HEADER_BEARER] = BEARER_HEADER,
                                    [KEY_HEADER_AZURE] = "api-key: "};
    struct strs headers = {0};
    VEC_EACH (header, &endpoint->headers)
        strs_push(arena, &headers, *header);
    if (key)
        strs_push(arena, &headers,
                  ARENA_CONCAT(arena, str_from(openings[endpoint->model.key_header]), key->value));
    return headers;
}

uint32_t endpoint_cap(const struct endpoint *endpoint)
{
    if (endpoint->lowered_cap && clock_steady_ms() < endpoint->lowered_until_ms)
        return endpoint->lowered_cap;
    return (uint32_t)size_min(endpoint->model.max_tokens, endpoint->model.context_window / 2);
}

void endpoint_lower_cap(struct endpoint *endpoint, uint32_t cap)
{
    endpoint->lowered_cap = (uint32_t)size_min(cap, endpoint_cap(endpoint));
    endpoint->lowered_until_ms = clock_steady_ms() + LOWERED_CAP_MS;
}

void endpoint_take_facts(struct endpoint *endpoint, const struct server_facts *facts)
{
    struct model *model = &endpoint->model;
    endpoint->has_facts = true;
    if (facts->context_window && facts->context_window < model->context_window)
        model->context_window = facts->context_window;
    if (!facts->lists_abilities)
        return;
    endpoint->refuses_tools = !facts->takes_tools;
    model->takes_images = facts->takes_images && (model->input_assumed || model->takes_images);
    if (!facts->thinks)
        model->thinking = STR("");
}

static bool drop_member(struct arena *arena, struct str *members, const char *name)
{
    AUTO(arena_release) struct arena scratch = {0};
    struct error ignored;
    AUTO(json_release)
    struct json_object *object =
        json_parse(ARENA_CONCAT(&scratch, STR("{"), *members, STR("}")), &ignored);
    if (!json_get(object, name))
        return false;
    json_object_object_del(object, name);
    struct str rest = json_text(object);
    *members = arena_copy(arena, str_skip(str_first(rest, rest.len - 1), 1));
    return true;
}

static bool switch_off(bool *setting)
{
    bool was_on = *setting;
    *setting = false;
    return was_on;
}

static bool drop_param(struct endpoint *endpoint, const char *name)
{
    struct model *model = &endpoint->model;
    if (strcmp(name, "prompt_cache_key") == 0)
        return switch_off(&model->quirks.cache_key);
    if (endpoint->provider->avoid_param && endpoint->provider->avoid_param(&model->quirks, name))
        return true;
    return drop_member(endpoint->arena, &model->params, name) ||
           drop_member(endpoint->arena, &model->thinking, name) ||
           drop_member(endpoint->arena, &model->options, name);
}

bool endpoint_drop_param(struct endpoint *endpoint, const char *name)
{
    bool dropped = drop_param(endpoint, name);
    endpoint->edition += dropped;
    return dropped;
}
