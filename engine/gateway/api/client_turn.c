#include "engine/gateway/api/client_turn.h"

#include "engine/gateway/api/models.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/unicode.h"

static void stream_text(struct client_turn *turn, struct str text)
{
    if (!text.len)
        return;
    turn->format->stream_text(turn, text);
    turn->has_streamed_text = true;
}

static void on_delta(struct job *job, const struct turn_delta *delta)
{
    stream_text(CONTAINER_OF(job, struct client_turn, job), delta->text);
}

static void fail(struct client_turn *turn, struct refusal refusal, struct str cause)
{
    if (http_is_streaming(turn->http))
        turn->format->fail_stream(turn, refusal, cause);
    else
        endpoint_fail(turn->http, refusal, cause);
}

static void refuse_as_busy(struct client_turn *turn, struct str reason)
{
    log_warning("message dropped", LOG_TEXT("channel", "api"), LOG_STR("reason", reason));
    endpoint_set_retry_after(turn->http, 1);
    fail(turn, refusal_for_intake(&(struct intake_result){.verdict = INTAKE_BUSY}), reason);
}

static void on_result(struct job *job, const struct job_result *result)
{
    struct client_turn *turn = CONTAINER_OF(job, struct client_turn, job);
    if (job->refused) {
        refuse_as_busy(turn, result->text);
    } else if (!outcome_is_reply(result->outcome)) {
        /* The engine has retried already, and the turn's tools may have run. */
        http_add_header(turn->http, "x-should-retry", STR("false"));
        fail(turn, refusal_for_outcome(result->outcome), result->text);
    } else if (job->request.streaming != STREAMING_OFF) {
        /* A reply that no model has just written, such as a stored one, comes only here. */
        if (!turn->has_streamed_text)
            stream_text(turn, result->text);
        turn->format->end_stream(turn, result);
    } else {
        AUTO(buf_release) struct buf json = {0};
        turn->format->put_whole(turn, result, &json);
        http_answer_json(turn->http, 200, buf_str(&json));
    }
}

static uint32_t choose_agent(const struct api_call *call, struct str model, struct error *error)
{
    struct str named = http_header(call->http, "x-openclaw-agent-id");
    if (named.len)
        model = arena_printf(&call->http->arena, "agent:%.*s", STR_ARG(named));
    return models_find_agent(call->runtime->deployment->artifact, model, error);
}

/* x-openclaw-session-key names any of the agent's sessions; "user" names one of the API's own. */
static bool choose_session(struct client_turn *turn, struct json_object *body, struct error *error)
{
    struct arena *arena = &turn->http->arena;
    struct turn_request *request = &turn->job.request;
    struct json_object *user = json_get(body, "user");
    struct str name = unicode_trim(json_str(user));
    struct str key = unicode_trim(http_header(turn->http, "x-openclaw-session-key"));
    struct str prefix = ARENA_CONCAT(arena, STR("agent:"), turn->job.agent, STR(":"));
    if (request->session.len)
        return str_starts_with(request->session, prefix) ||
               error_set(error, "the response to go on from is not one of agent %s",
                         turn->job.agent.ptr);
    if (user && !json_object_is_type(user, json_type_string))
        return error_set(error, "user must be a string");
    if (name.len > ROUTE_FIELD_MAX || str_contains(name, STR("\0")))
        return error_set(error, "user must be text of at most %d bytes", ROUTE_FIELD_MAX);
    if (key.len > ROUTE_FIELD_MAX || !utf8_valid(key) ||
        (!str_consume(&key, prefix) && str_starts_with(key, STR("agent:"))))
        return error_set(error, "x-openclaw-session-key must name a session of agent %s",
                         turn->job.agent.ptr);
    request->one_off = !key.len && !name.len;
    struct str kind = request->one_off ? STR("openai:") : STR("openai-user:");
    request->session = ARENA_CONCAT(arena, prefix, key.len ? STR("") : kind,
                                    str_or(key, str_or(name, request->turn)));
    return true;
}

/* Otherwise the model would answer without having seen what the question is about. */
static bool check_pdfs(const struct artifact *artifact, uint32_t agent,
                       const struct turn_request *request, struct error *error)
{
    if (!message_find(&(struct message){.parts = request->files}, PART_FILE))
        return true;
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest = artifact_manifest(artifact, agent, &arena);
    VEC_EACH (model, &manifest->models) {
        if (model->takes_pdf)
            return true;
    }
    return error_set(error, "no model of agent %.*s takes a PDF; send its text instead",
                     STR_ARG(manifest->id));
}

static struct job job_for(const struct api_call *call, struct json_object *body, uint32_t agent)
{
    struct arena *arena = &call->http->arena;
    const struct deployment *deployment = call->runtime->deployment;
    return (struct job){
        .agent = arena_copy(arena, artifact_agent_id(deployment->artifact, agent)),
        .request.turn = job_new_turn_key(arena),
        .request.audience = AUDIENCE_CLIENT,
        .request.trusted = true,
        .request.streaming = json_get_bool(body, "stream") ? STREAMING_APPEND_ONLY : STREAMING_OFF,
        .request.reset_before_ms =
            reset_cutoff_ms(&deployment->settings->resets, STR(""), CHAT_DIRECT, clock_wall_ms()),
        .request.why = STR("chosen by the request's model"),
        .on_delta = on_delta,
        .on_result = on_result,
    };
}

static void submit(struct client_turn *turn, const struct api_call *call)
{
    struct job *job = &turn->job;
    const char *refusal = dispatcher_refuses(call->part, job);
    if (refusal) {
        refuse_as_busy(turn, str_from(refusal));
        return;
    }
    log_info("message routed", LOG_TEXT("channel", "api"), LOG_STR("agent", job->agent),
             LOG_STR("session", job->request.session), LOG_TEXT("matchedBy", "model"),
             LOG_TEXT("trust", "trusted"));
    if (job->request.streaming != STREAMING_OFF)
        endpoint_expect_stream(call);
    dispatcher_submit(call->part, job);
}

void client_turn_start(struct client_turn *turn, const struct client_format *format,
                       const struct api_call *call)
{
    struct http_request *http = call->http;
    AUTO(json_release) struct json_object *body = endpoint_read_json(http);
    if (!body)
        return;
    struct error error;
    struct str model = json_get_str(body, "model");
    uint32_t agent = choose_agent(call, model, &error);
    if (agent == NO_AGENT) {
        log_warning("message dropped", LOG_TEXT("channel", "api"),
                    LOG_TEXT("reason", error.message));
        http_refuse(http, 404, "model_not_found", "%s", error.message);
        return;
    }
    *turn = (struct client_turn){.job = job_for(call, body, agent),
                                 .format = format,
                                 .http = http,
                                 .model = arena_copy(&http->arena, str_or(model, STR("openclaw"))),
                                 .created = clock_wall_ms() / 1000};
    if (!format->read(body, &http->arena, &turn->job.request, &error) ||
        !choose_session(turn, body, &error) ||
        !check_pdfs(call->runtime->deployment->artifact, agent, &turn->job.request, &error)) {
        endpoint_refuse_input(http, error.message);
        return;
    }
    format->prepare(turn, body);
    submit(turn, call);
}
