#include "engine/memory/embedder.h"

#include "engine/memory/sketch.h"
#include "engine/os/paths.h"
#include "engine/providers/endpoint.h"
#include "engine/text/redact.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

/* Room for the longest vector, with each number on a line of its own. */
#define ANSWER_BYTES_A_TEXT (VECTOR_MAX_DIMENSIONS * (size_t)40)

RECORD(embedder, FIELD(embedder, model), FIELD(embedder, identity), FIELD(embedder, unusable),
       FIELD(embedder, url), FIELD(embedder, headers), FIELD(embedder, secrets));

struct embedder embedder_make(struct arena *arena, const struct embeddings *settings,
                              const struct worker_secrets *secrets)
{
    if (!settings->provider.len)
        return (struct embedder){0};
    struct model model = {
        .provider = settings->provider,
        .id = settings->model,
        .api = MODEL_API_CHAT,
        .base = settings->base,
        .keys = {&(struct model_key){.secret = settings->key}, 1, 1},
        .key_optional = settings->key_optional,
        .headers = settings->headers,
    };
    struct endpoint chat = endpoint_make(arena, &model, secrets);
    if (chat.unusable.len)
        return (struct embedder){.unusable = chat.unusable};
    return (struct embedder){
        .model = model.id,
        .identity = digest_name(arena, ARENA_CONCAT(arena, chat.base, STR(" "), model.id)),
        .url = endpoint_url(&chat, "/embeddings", arena),
        .headers = endpoint_headers(&chat, endpoint_key(&chat), arena),
        .secrets = chat.secrets,
    };
}

struct http_spec embedder_request(const struct embedder *embedder, const struct strs *texts,
                                  struct arena *arena)
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_str(&json, "model", embedder->model);
    json_put_strs(&json, "input", texts);
    json_put_str(&json, "encoding_format", STR("float"));
    json_close_object(&json);
    return (struct http_spec){
        .url = embedder->url,
        .headers = embedder->headers,
        .body = arena_copy(arena, buf_str(&json)),
        .max_body = texts->count * ANSWER_BYTES_A_TEXT,
    };
}

bool embedder_check(const struct embedder *embedder, const struct http_result *result,
                    struct error *error)
{
    if (result->failure)
        return error_set(error, "%s", result->failure);
    if (result->status == 200)
        return true;
    AUTO(arena_release) struct arena arena = {0};
    AUTO(json_release) struct json_object *answer = json_parse(result->body, error);
    struct json_object *cause = json_get(answer, "error");
    struct str said =
        redact(&arena, str_or(json_get_str(cause, "message"), json_str(cause)), &embedder->secrets);
    return error_set(error, "HTTP %ld%s%.*s", result->status, said.len ? ": " : "", STR_ARG(said));
}

/* Empty unless it is a list of numbers with a direction. */
static struct str read_vector(struct json_object *numbers, struct arena *arena)
{
    size_t dimensions = json_count(numbers);
    float *values = ARENA_ARRAY(arena, float, dimensions);
    for (size_t i = 0; i < dimensions; i++) {
        struct json_object *number = json_at(numbers, i);
        if (!json_object_is_type(number, json_type_double) &&
            !json_object_is_type(number, json_type_int))
            return STR("");
        values[i] = (float)json_object_get_double(number);
    }
    return vector_normalised(arena,
                             (struct str){(const char *)values, dimensions * sizeof *values});
}

bool embedder_read(struct str answer, size_t count, struct arena *arena, struct strs *vectors,
                   struct error *error)
{
    AUTO(json_release) struct json_object *document = json_parse_object(answer, error);
    struct json_object *data = json_get(document, "data");
    *vectors =
        (struct strs){ARENA_ARRAY(arena, struct str, count), (uint32_t)count, (uint32_t)count};
    for (size_t i = 0; i < json_count(data); i++) {
        size_t index = (size_t)json_get_int(json_at(data, i), "index", (int64_t)i);
        if (index < count)
            vectors->items[index] = read_vector(json_get(json_at(data, i), "embedding"), arena);
    }
    VEC_EACH (vector, vectors) {
        if (!vector->len || vector->len != vectors->items[0].len)
            return error_set(error, "the answer does not have a vector for each text");
    }
    return true;
}
