/* POST /v1/chat/completions. Its caller holds the token, so each turn is trusted. It needs no
 * inbox: the only acknowledgement is the reply, which follows the worker's commit. */
#include "engine/api/chat_request.h"
#include "engine/api/endpoint.h"
#include "engine/api/models.h"
#include "engine/core/clock.h"
#include "engine/core/log.h"
#include "engine/gateway/dispatcher.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

/* It lives in the request's arena. */
struct chat {
    struct job job;
    struct http_request *http;
    struct str model;
    int64_t created;
    bool wants_usage;
};

static void open_reply(struct buf *out, const struct chat *chat, const char *object)
{
    buf_printf(out, "{\"id\":\"chatcmpl-%s\",\"object\":\"%s\"", chat->job.request.turn.ptr,
               object);
    json_put_int(out, "created", chat->created);
    json_put_str(out, "model", chat->model);
}

static void put_choice(struct buf *out, const char *key, bool with_role, struct str text,
                       const char *finish_reason)
{
    json_put_raw(out, "choices", STR("[{\"index\":0"));
    json_open_object(out, key);
    if (with_role)
        json_put_str(out, "role", STR("assistant"));
    if (with_role || text.len)
        json_put_str(out, "content", text);
    json_close_object(out);
    json_put_raw(out, "finish_reason", str_from(finish_reason));
    buf_add(out, STR("}]"));
}

static void put_usage(struct buf *out, const struct usage *usage)
{
    json_open_object(out, "usage");
    json_put_int(out, "prompt_tokens", (int64_t)usage->input);
    json_put_int(out, "completion_tokens", (int64_t)usage->output);
    json_put_int(out, "total_tokens", (int64_t)(usage->input + usage->output));
    json_open_object(out, "prompt_tokens_details");
    json_put_int(out, "cached_tokens", (int64_t)usage->cached);
    buf_add(out, STR("}}"));
}

static void send_chunk(const struct chat *chat, struct str text, const char *finish_reason)
{
    AUTO(buf_release) struct buf json = {0};
    open_reply(&json, chat, "chat.completion.chunk");
    put_choice(&json, "delta", !http_sent_events(chat->http), text, finish_reason);
    json_close_object(&json);
    http_send_event(chat->http, buf_str(&json));
}

static void on_delta(struct job *job, const struct turn_delta *delta)
{
    send_chunk(CONTAINER_OF(job, struct chat, job), delta->text, "null");
}

static void finish_stream(const struct chat *chat, const struct job_result *result,
                          const char *finish_reason)
{
    if (!http_sent_events(chat->http))
        send_chunk(chat, result->text, "null");
    send_chunk(chat, STR(""), finish_reason);
    if (chat->wants_usage) {
        AUTO(buf_release) struct buf json = {0};
        open_reply(&json, chat, "chat.completion.chunk");
        json_put_raw(&json, "choices", STR("[]"));
        put_usage(&json, &result->usage);
        json_close_object(&json);
        http_send_event(chat->http, buf_str(&json));
    }
    http_send_event(chat->http, STR("[DONE]"));
    http_end_events(chat->http);
}

static void refuse_as_busy(struct http_request *http, struct str reason)
{
    log_warning("message dropped", LOG_TEXT("channel", "api"), LOG_STR("reason", reason));
    endpoint_set_retry_after(http, 1);
    http_refuse(http, 503, "busy", "%.*s", STR_ARG(reason));
}

static void report_failure(const struct chat *chat, const struct job_result *result)
{
    struct refusal refusal = refusal_for_outcome(result->outcome);
    if (!http_sent_events(chat->http)) {
        /* The engine has retried already, and the turn's tools may have run. */
        http_add_header(chat->http, "x-should-retry", STR("false"));
        http_refuse(chat->http, refusal.status, refusal.code, "%.*s", STR_ARG(result->text));
        return;
    }
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    http_put_error(&json, refusal.status, refusal.code, result->text);
    json_close_object(&json);
    http_send_event(chat->http, buf_str(&json));
    http_end_events(chat->http);
}

static void on_result(struct job *job, const struct job_result *result)
{
    const struct chat *chat = CONTAINER_OF(job, struct chat, job);
    const char *finish_reason = result->outcome == OUTCOME_CUT ? "\"length\"" : "\"stop\"";
    if (job->refused) {
        refuse_as_busy(chat->http, result->text);
    } else if (!outcome_is_reply(result->outcome)) {
        report_failure(chat, result);
    } else if (job->request.streaming != STREAMING_OFF) {
        finish_stream(chat, result, finish_reason);
    } else {
        AUTO(buf_release) struct buf json = {0};
        open_reply(&json, chat, "chat.completion");
        put_choice(&json, "message", true, result->text, finish_reason);
        put_usage(&json, &result->usage);
        json_close_object(&json);
        http_answer_json(chat->http, 200, buf_str(&json));
    }
}

/* x-openclaw-session-key names any of the agent's sessions; "user" names one of the API's own. */
static bool choose_session(struct chat *chat, struct json_object *body, struct error *error)
{
    struct arena *arena = &chat->http->arena;
    struct turn_request *turn = &chat->job.request;
    struct json_object *user = json_get(body, "user");
    struct str name = unicode_trim(json_str(user));
    struct str key = unicode_trim(http_header(chat->http, "x-openclaw-session-key"));
    struct str prefix = arena_printf(arena, "agent:%s:", chat->job.agent.ptr);
    if (user && !json_object_is_type(user, json_type_string))
        return error_set(error, "user must be a string");
    if (name.len > ROUTE_FIELD_MAX || str_contains(name, STR("\0")))
        return error_set(error, "user must be text of at most %d bytes", ROUTE_FIELD_MAX);
    if (key.len > ROUTE_FIELD_MAX || !utf8_valid(key) ||
        (!str_consume(&key, prefix) && str_starts_with(key, STR("agent:"))))
        return error_set(error, "x-openclaw-session-key must name a session of agent %s",
                         chat->job.agent.ptr);
    turn->one_off = !key.len && !name.len;
    const char *kind = turn->one_off ? "openai:" : "openai-user:";
    turn->session = arena_printf(arena, "%s%s%.*s", prefix.ptr, key.len ? "" : kind,
                                 STR_ARG(str_or(key, str_or(name, turn->turn))));
    return true;
}

static uint32_t choose_agent(const struct api_call *call, struct str model, struct error *error)
{
    struct str named = http_header(call->http, "x-openclaw-agent-id");
    if (named.len)
        model = arena_printf(&call->http->arena, "agent:%.*s", STR_ARG(named));
    return models_find_agent(call->gateway->deployment->artifact, model, error);
}

static struct chat *new_chat(const struct api_call *call, struct json_object *body, uint32_t agent)
{
    struct arena *arena = &call->http->arena;
    struct chat *chat = ARENA_NEW(arena, struct chat);
    chat->http = call->http;
    chat->model = arena_copy(arena, str_or(json_get_str(body, "model"), STR("openclaw")));
    chat->created = clock_wall_ms() / 1000;
    chat->wants_usage = json_get_bool(json_get(body, "stream_options"), "include_usage");
    chat->job = (struct job){
        .agent = arena_copy(arena, artifact_agent_id(call->gateway->deployment->artifact, agent)),
        .request.turn = job_new_turn_key(arena),
        .request.audience = AUDIENCE_CLIENT,
        .request.trusted = true,
        .request.streaming = json_get_bool(body, "stream") ? STREAMING_APPEND_ONLY : STREAMING_OFF,
        .request.reset_before_ms = reset_cutoff_ms(&call->gateway->deployment->settings->resets,
                                                   STR(""), CHAT_DIRECT, clock_wall_ms()),
        .request.why = STR("chosen by the request's model"),
        .on_delta = on_delta,
        .on_result = on_result,
    };
    return chat;
}

void completions_create(const struct api_call *call)
{
    struct http_request *http = call->http;
    AUTO(json_release) struct json_object *body = endpoint_read_json(http);
    if (!body)
        return;
    struct error error;
    uint32_t agent = choose_agent(call, json_get_str(body, "model"), &error);
    if (agent == NO_AGENT) {
        log_warning("message dropped", LOG_TEXT("channel", "api"),
                    LOG_TEXT("reason", error.message));
        http_refuse(http, 404, "model_not_found", "%s", error.message);
        return;
    }
    struct chat *chat = new_chat(call, body, agent);
    if (!chat_request_read(body, &http->arena, &chat->job.request, &error) ||
        !choose_session(chat, body, &error)) {
        endpoint_refuse_input(http, error.message);
        return;
    }
    const char *refusal = dispatcher_refuses(call->gateway->dispatcher, &chat->job);
    if (refusal) {
        refuse_as_busy(http, str_from(refusal));
        return;
    }
    log_info("message routed", LOG_TEXT("channel", "api"), LOG_STR("agent", chat->job.agent),
             LOG_STR("session", chat->job.request.session), LOG_TEXT("matchedBy", "model"),
             LOG_TEXT("trust", "trusted"));
    dispatcher_submit(call->gateway->dispatcher, &chat->job);
}
