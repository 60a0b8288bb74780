#include "engine/providers/completion.h"

#include "engine/net/sse.h"
#include "engine/providers/seam.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

#define ERROR_BODY_MAX (64 * KIB)
#define FACTS_MAX_BYTES (4 * MIB)
/* How long a server gets to end a finished answer, so that its connection can be used again. */
enum { CLOSING_MS = 500 };

struct completion {
    struct completion_order order;
    struct http_call *call;
    struct buf request;
    uint32_t cap;
    enum { FRAMING_UNKNOWN, FRAMING_EVENTS, FRAMING_DOCUMENT } framing;
    struct sse_reader events;
    struct seam seam;
    struct buf document; /* an answer that came as plain JSON */
    struct answer answer;
    size_t text_shown;
    bool has_retracted;
    const char *fault;
};

static bool take_event(void *context, struct str data)
{
    struct completion *completion = context;
    struct answer *answer = &completion->answer;
    if (str_is(data, "[DONE]")) {
        answer_close(answer);
        return true;
    }
    struct error error;
    AUTO(json_release)
    struct json_object *event = json_parse(seam_mend(&completion->seam, data), &error);
    if (event)
        completion->order.endpoint->provider->read_event(answer, event);
    else
        completion->fault = "the answer is not valid JSON";
    if (answer->overfull)
        completion->fault = "the answer has too many tool calls or other parts";
    if (answer_size(answer) > completion->order.max_bytes)
        completion->fault = "the answer is larger than gateway.limits.reply_bytes";
    return !completion->fault && !answer->error;
}

static void show_new_text(struct completion *completion, bool is_complete)
{
    const struct text_filter *filter = &completion->answer.filter;
    if (!completion->order.on_text ||
        (filter->starts_in_thought && !filter->thought_tag && !is_complete))
        return;
    bool restarts = filter->retracted && !completion->has_retracted;
    struct str fresh = str_skip(buf_str(&filter->text), restarts ? 0 : completion->text_shown);
    if (!fresh.len)
        return;
    completion->has_retracted = filter->retracted;
    completion->text_shown = filter->text.len;
    completion->order.on_text(completion->order.context, fresh, restarts);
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
    if (completion->framing == FRAMING_UNKNOWN) {
        bool is_json =
            str_starts_with(http_call_header(call, "Content-Type"), STR("application/json"));
        completion->framing =
            is_json && !completion->events.bare_lines ? FRAMING_DOCUMENT : FRAMING_EVENTS;
    }
    if (completion->framing == FRAMING_DOCUMENT) {
        buf_add(&completion->document, bytes);
        return completion->document.len <= SSE_EVENT_MAX_BYTES || give_up(completion);
    }
    if (!sse_feed(&completion->events, bytes, take_event, completion))
        return give_up(completion);
    show_new_text(completion, false);
    if (completion->answer.closed)
        http_call_set_silence(call, CLOSING_MS);
    return true;
}

static struct failure judge_stop(struct answer *answer)
{
    if (answer->stop != STOP_FILTER && answer->stop != STOP_BROKEN)
        return (struct failure){0};
    return (struct failure){answer->stop == STOP_FILTER ? FAILURE_FILTERED : FAILURE_SERVER_ERROR,
                            .cause = arena_printf(&answer->arena, "the answer ended with \"%.60s\"",
                                                  answer->stop_reason.ptr)};
}

static struct failure judge(struct completion *completion, struct http_call *call,
                            const struct http_result *result)
{
    struct answer *answer = &completion->answer;
    struct failed_request sent = {&completion->order.endpoint->secrets, completion->cap,
                                  completion->request.len};
    if (result->status >= 300) {
        struct failure failure =
            failure_from_answer(&answer->arena, result->status, result->body, &sent);
        int64_t in_header = http_call_retry_after_ms(call);
        failure.retry_after_ms = in_header ? in_header : failure.retry_after_ms;
        if (str_is(http_call_header(call, "x-should-retry"), "false") && failure_may_pass(&failure))
            failure.kind = FAILURE_REJECTED;
        return failure;
    }
    if (answer->error)
        return failure_from_event(&answer->arena, answer->error, &sent);
    if (completion->fault)
        return (struct failure){FAILURE_REJECTED, .cause = str_from(completion->fault)};
    if (answer->stop != STOP_NOT_YET)
        return judge_stop(answer);
    if (result->timed_out)
        return (struct failure){
            FAILURE_SILENT,
            .cause = STR(
                "no answer in time (its timeoutSeconds, or gateway.limits.provider_timeout_ms)")};
    return (struct failure){
        result->lasting  ? FAILURE_REJECTED
        : result->status ? FAILURE_SERVER_ERROR
                         : FAILURE_OUTAGE,
        .cause = str_from(result->failure ? result->failure : "the answer broke off")};
}

/* A reply without the tag shows that an earlier one only strayed into the text. */
static void learn_of_opening(struct endpoint *endpoint, const struct answer *answer)
{
    if (answer->stop == STOP_DONE && (answer->filter.retracted || !answer->calls))
        endpoint->hides_opening = answer->filter.retracted;
}

static void end(struct completion *completion, const struct failure *failure)
{
    completion->call = NULL;
    completion->order.on_done(completion->order.context, &completion->answer, failure);
    completion_cancel(completion);
}

static void on_done(void *context, struct http_call *call, const struct http_result *result)
{
    struct completion *completion = context;
    const struct provider *provider = completion->order.endpoint->provider;
    /* A document is the one event, and a stream's last event may lack its line breaks. */
    bool is_read =
        result->failure || (completion->document.len
                                ? take_event(completion, buf_str(&completion->document))
                                : sse_feed(&completion->events, STR("\n"), take_event, completion));
    if (provider->complete)
        provider->complete(&completion->answer);
    answer_complete(&completion->answer);
    learn_of_opening(completion->order.endpoint, &completion->answer);
    struct failure failure = judge(completion, call, result);
    if (is_read && failure.kind == FAILURE_NONE)
        show_new_text(completion, true);
    end(completion, &failure);
}

static struct completion *completion_new(const struct completion_order *order)
{
    struct completion *completion = NEW(struct completion);
    completion->order = *order;
    completion->events.bare_lines = order->endpoint->provider->sends_lines;
    return completion;
}

/* Fills in what all calls share. */
static struct completion *post(struct completion *completion, const char *path,
                               struct str cache_key, struct http_spec spec)
{
    const struct completion_order *order = &completion->order;
    AUTO(arena_release) struct arena arena = {0};
    spec.url = endpoint_url(order->endpoint, path, &arena);
    spec.headers = endpoint_headers(order->endpoint, order->key, &arena);
    if (cache_key.len && order->endpoint->model.quirks.session_headers) {
        strs_push(&arena, &spec.headers, ARENA_CONCAT(&arena, STR("x-session-id: "), cache_key));
        strs_push(&arena, &spec.headers,
                  ARENA_CONCAT(&arena, STR("x-session-affinity: "), cache_key));
    }
    spec.body = buf_str(&completion->request);
    spec.silence_ms = order->endpoint->model.timeout_ms;
    spec.context = completion;
    completion->call = http_call_start(order->http, &spec);
    return completion;
}

struct completion *completion_start(const struct completion_order *order,
                                    const struct model_request *request)
{
    const struct provider *provider = order->endpoint->provider;
    struct completion *completion = completion_new(order);
    struct buf *body = &completion->request;
    completion->cap = request->max_tokens;
    completion->answer.filter.starts_in_thought = order->endpoint->hides_opening;
    buf_reserve(body, request->system.len + request->history.len + KIB);
    json_open_object(body, NULL);
    json_put_raw(body, NULL, request->model->params);
    provider->put_request(body, request);
    json_close_object(body);
    return post(
        completion, provider->path, request->cache_key,
        (struct http_spec){.max_body = ERROR_BODY_MAX, .on_data = on_data, .on_done = on_done});
}

static void on_facts(void *context, UNUSED struct http_call *call, const struct http_result *result)
{
    struct completion *completion = context;
    struct endpoint *endpoint = completion->order.endpoint;
    struct error ignored;
    AUTO(json_release) struct json_object *description = json_parse(result->body, &ignored);
    /* After an error, the model may yet be pulled or the server started. */
    if (result->status == 200) {
        struct server_facts facts = endpoint->provider->read_facts(description);
        endpoint_take_facts(endpoint, &facts);
    }
    end(completion, &(struct failure){0});
}

struct completion *completion_learn_facts(const struct completion_order *order)
{
    struct completion *completion = completion_new(order);
    json_open_object(&completion->request, NULL);
    json_put_str(&completion->request, "model", order->endpoint->model.id);
    json_close_object(&completion->request);
    return post(completion, order->endpoint->provider->facts_path, STR(""),
                (struct http_spec){.max_body = FACTS_MAX_BYTES, .on_done = on_facts});
}

void completion_cancel(struct completion *completion)
{
    if (!completion)
        return;
    http_call_cancel(completion->call);
    buf_release(&completion->request);
    buf_release(&completion->document);
    sse_release(&completion->events);
    seam_release(&completion->seam);
    answer_release(&completion->answer);
    free(completion);
}
