#include "engine/provider/completion.h"

#include "engine/net/sse.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

#define ERROR_BODY_MAX (64 * KIB)
/* How long a server gets to end a finished answer, so that its connection can be used again. */
enum { CLOSING_MS = 500 };

struct completion {
    const struct endpoint *endpoint;
    struct completion_hooks hooks;
    struct http_call *call;
    struct buf request;
    struct sse_reader events;
    struct buf document; /* an answer that came as plain JSON */
    struct answer answer;
    size_t max_bytes;
    size_t text_shown;
    const char *fault;
};

static struct str use_secret(struct arena *arena, struct endpoint *endpoint,
                             const struct worker_secrets *secrets, struct str name, bool required)
{
    struct str value = worker_secret(secrets, name);
    if (value.len)
        strs_push(arena, &endpoint->secrets, value);
    else if (name.len && required)
        endpoint->unusable = arena_printf(arena, "%.*s is not set", STR_ARG(name));
    return value;
}

struct endpoint endpoint_make(struct arena *arena, const struct model *model,
                              const struct worker_secrets *secrets)
{
    struct endpoint endpoint = {
        .model = model,
        .provider = provider_for(model),
        .name = arena_printf(arena, "%.*s/%.*s", STR_ARG(model->provider), STR_ARG(model->id)),
    };
    struct str key =
        use_secret(arena, &endpoint, secrets,
                   model->keys.count ? model->keys.items[0].secret : STR(""), !model->key_optional);
    struct str base =
        str_or(model->base.url, use_secret(arena, &endpoint, secrets, model->base.secret, true));
    if (!endpoint.provider) {
        endpoint.unusable = STR("the engine does not speak this provider's API");
        return endpoint;
    }
    struct str query;
    str_cut(base, '?', &base, &query);
    while (str_ends_with(base, STR("/")))
        base.len--;
    if (str_ends_with(base, STR("/v1")) && strncmp(endpoint.provider->path, "/v1/", 4) == 0)
        base.len -= 3;
    endpoint.url = arena_printf(arena, "%.*s%s%s%.*s", STR_ARG(base), endpoint.provider->path,
                                query.len ? "?" : "", STR_ARG(query));

    strs_push(arena, &endpoint.headers, STR("Content-Type: application/json"));
    VEC_EACH (header, &model->headers) {
        struct str value = use_secret(arena, &endpoint, secrets, header->secret, true);
        strs_push(arena, &endpoint.headers,
                  arena_printf(arena, "%.*s: %.*s", STR_ARG(header->name), STR_ARG(value)));
        if (str_eq_ascii_nocase(header->name, STR("Authorization")))
            key = STR("");
    }
    endpoint.provider->add_headers(arena, &endpoint.headers, model, key);
    return endpoint;
}

static bool take_event(void *context, struct str data)
{
    struct completion *completion = context;
    struct answer *answer = &completion->answer;
    if (str_is(data, "[DONE]")) {
        answer->finished = answer->closed = true;
        return true;
    }
    struct error error;
    AUTO(json_release) struct json_object *event = json_parse(data, &error);
    if (event)
        completion->endpoint->provider->read_event(answer, event);
    else
        completion->fault = "the answer is not valid JSON";
    if (answer->overfull)
        completion->fault = "the answer has too many tool calls";
    if (answer_size(answer) > completion->max_bytes)
        completion->fault = "the answer is larger than gateway.limits.reply_bytes";
    return !completion->fault && !answer->error;
}

static void show_new_text(struct completion *completion)
{
    struct str fresh = str_skip(buf_str(&completion->answer.text), completion->text_shown);
    completion->text_shown += fresh.len;
    if (fresh.len)
        completion->hooks.on_text(completion->hooks.context, fresh);
}

/* If no event was at fault, it is that one has no end. */
static bool give_up(struct completion *completion)
{
    if (!completion->fault)
        completion->fault = "the answer has an event that is larger than 8 MiB";
    return false;
}

static bool on_data(void *context, struct http_call *call, struct str bytes)
{
    struct completion *completion = context;
    if (completion->answer.closed)
        return false;
    if (str_starts_with(http_call_header(call, "Content-Type"), STR("application/json"))) {
        buf_add(&completion->document, bytes);
        return completion->document.len <= SSE_EVENT_MAX_BYTES || give_up(completion);
    }
    if (!sse_feed(&completion->events, bytes, take_event, completion))
        return give_up(completion);
    show_new_text(completion);
    if (completion->answer.closed)
        http_call_set_silence(call, CLOSING_MS);
    return true;
}

static struct failure judge(struct completion *completion, struct http_call *call,
                            const struct http_result *result)
{
    struct answer *answer = &completion->answer;
    const struct strs *secrets = &completion->endpoint->secrets;
    if (result->status >= 300) {
        struct error ignored;
        AUTO(json_release) struct json_object *body = json_parse(result->body, &ignored);
        struct failure failure = failure_from_error(&answer->arena, result->status, body, secrets);
        failure.retry_after_ms = http_call_retry_after_ms(call);
        if (str_is(http_call_header(call, "x-should-retry"), "false") &&
            failure.kind != FAILURE_OVERFLOW)
            failure.kind = FAILURE_REFUSED;
        return failure;
    }
    if (answer->error)
        return failure_from_error(&answer->arena, 200, answer->error, secrets);
    if (completion->fault)
        return (struct failure){FAILURE_REFUSED, str_from(completion->fault), 0};
    if (answer->finished)
        return (struct failure){0};
    if (result->timed_out)
        return (struct failure){
            FAILURE_SILENT,
            STR("no answer in time (its timeoutSeconds, or gateway.limits.provider_timeout_ms)"),
            0};
    return (struct failure){
        FAILURE_PASSING, str_from(result->failure ? result->failure : "the answer broke off"), 0};
}

static void on_done(void *context, struct http_call *call, const struct http_result *result)
{
    struct completion *completion = context;
    completion->call = NULL;
    /* A document is the one event, and a stream's last event may lack its blank line. */
    if (!result->failure &&
        (completion->document.len
             ? take_event(completion, buf_str(&completion->document))
             : sse_feed(&completion->events, STR("\n"), take_event, completion)))
        show_new_text(completion);
    struct failure failure = judge(completion, call, result);
    completion->hooks.on_done(completion->hooks.context, &completion->answer, &failure);
    completion_cancel(completion);
}

struct completion *completion_start(struct http_client *http, const struct endpoint *endpoint,
                                    const struct model_request *request, size_t max_bytes,
                                    const struct completion_hooks *hooks)
{
    struct completion *completion = NEW(struct completion);
    *completion =
        (struct completion){.endpoint = endpoint, .hooks = *hooks, .max_bytes = max_bytes};
    struct buf *body = &completion->request;
    buf_reserve(body, request->system.len + request->history.len + KIB);
    json_open_object(body, NULL);
    json_put_str(body, "model", endpoint->model->id);
    json_put_bool(body, "stream", true);
    json_put_raw(body, NULL, endpoint->model->params);
    endpoint->provider->put_request(body, request);
    json_close_object(body);
    completion->call = http_call_start(http, &(struct http_spec){
                                                 .url = endpoint->url,
                                                 .headers = endpoint->headers,
                                                 .body = buf_str(body),
                                                 .silence_ms = endpoint->model->timeout_ms,
                                                 .max_body = ERROR_BODY_MAX,
                                                 .on_data = on_data,
                                                 .on_done = on_done,
                                                 .context = completion,
                                             });
    return completion;
}

void completion_cancel(struct completion *completion)
{
    if (!completion)
        return;
    http_call_cancel(completion->call);
    buf_release(&completion->request);
    buf_release(&completion->document);
    sse_release(&completion->events);
    answer_release(&completion->answer);
    free(completion);
}
