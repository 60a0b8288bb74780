#include "engine/gateway/http/endpoint.h"

#include "engine/os/log.h"
#include "stdlib/base/json_writer.h"

void endpoint_refuse_input(struct http_request *http, const char *reason)
{
    log_warning("request refused", LOG_STR("path", http->path), LOG_TEXT("reason", reason));
    http_refuse(http, 400, "invalid_request", "%s", reason);
}

struct json_object *endpoint_read_json(struct http_request *http)
{
    struct error error;
    struct json_object *body = json_parse_object(buf_str(&http->body), &error);
    if (!body) {
        error_prefix(&error, "the request body");
        endpoint_refuse_input(http, error.message);
    }
    return body;
}

struct refusal refusal_for_outcome(enum outcome outcome)
{
    static const struct refusal refusals[] = {
#define OUTCOME(id, name, status, code, summary, explanation) {status, code, summary},
#include "engine/wire/outcomes.def"
#undef OUTCOME
    };
    return refusals[outcome];
}

struct refusal refusal_for_intake(const struct intake_result *result)
{
    static const struct refusal refusals[] = {
        [INTAKE_NOT_ADMITTED] = {403, "not-admitted", "this sender is not admitted"},
        [INTAKE_NO_OWNER] = {404, "no-owner", "no agent answers here"},
        [INTAKE_RATE_LIMITED] = {429, "rate_limited", "too many messages; wait a moment"},
        [INTAKE_BUSY] = {503, "busy", "the assistant is busy"},
    };
    return result->verdict == INTAKE_TURN_FAILED ? refusal_for_outcome(result->outcome)
                                                 : refusals[result->verdict];
}

void endpoint_fail(struct http_request *http, struct refusal refusal, struct str message)
{
    if (!http_is_streaming(http)) {
        http_refuse(http, refusal.status, refusal.code, "%.*s", STR_ARG(message));
        return;
    }
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    http_put_error(&json, refusal.status, refusal.code, message);
    json_close_object(&json);
    http_send_event(http, NULL, buf_str(&json));
    http_end_events(http);
}

void endpoint_expect_stream(const struct api_call *call)
{
    http_keep_events_alive(call->http, call->runtime->loop,
                           runtime_limits(call->runtime)->stream_silence_ms);
}

void endpoint_set_retry_after(struct http_request *http, uint32_t seconds)
{
    if (seconds)
        http_add_header(http, "Retry-After", arena_printf(&http->arena, "%u", seconds));
}
