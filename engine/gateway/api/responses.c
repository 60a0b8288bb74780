/* POST /v1/responses: the answers of that format. The output is one message, unless the model only
 * calls tools, and then the calls. */
#include "engine/gateway/api/client_turn.h"
#include "engine/gateway/api/mount.h"
#include "engine/gateway/api/response_id.h"
#include "engine/gateway/api/responses_request.h"
#include "stdlib/base/json_writer.h"

struct response {
    struct client_turn turn;
    struct str id;
    struct str message_id;
    struct str echo; /* the members that repeat the request, as JSON */

    /* While it is streamed. */
    struct buf text;
    struct buf event;
    const char *event_type;
    int64_t sequence;
};

static struct response *response_of(struct client_turn *turn)
{
    return CONTAINER_OF(turn, struct response, turn);
}

static void prepare(struct client_turn *turn, struct json_object *body)
{
    static const struct {
        const char *key;
        struct str otherwise;
    } echoed[] = {
        {"instructions", STR_INIT("null")}, {"previous_response_id", STR_INIT("null")},
        {"tools", STR_INIT("[]")},          {"tool_choice", STR_INIT("\"auto\"")},
        {"metadata", STR_INIT("{}")},
    };
    struct arena *arena = &turn->http->arena;
    AUTO(buf_release) struct buf echo = {0};
    for (size_t i = 0; i < COUNT_OF(echoed); i++)
        json_put_raw(&echo, echoed[i].key,
                     str_or(json_text(json_get(body, echoed[i].key)), echoed[i].otherwise));
    struct response *response = response_of(turn);
    struct str id = response_id_make(arena, &turn->job.request);
    response->id = ARENA_CONCAT(arena, STR("resp_"), id);
    response->message_id = ARENA_CONCAT(arena, STR("msg_"), id);
    response->echo = arena_copy(arena, buf_str(&echo));
}

static const char *status_of(const struct job_result *result)
{
    return result->outcome == OUTCOME_CUT ? "incomplete" : "completed";
}

static bool has_message(struct str text, const struct job_result *result)
{
    return text.len || !result->calls.count;
}

static void open_item(struct buf *out, const char *key, const char *type, struct str id,
                      const char *status)
{
    json_open_object(out, key);
    json_put_str(out, "type", str_from(type));
    json_put_str(out, "id", id);
    json_put_str(out, "status", str_from(status));
}

static void put_text_part(struct buf *out, const char *key, struct str text)
{
    json_put_raw(out, key, STR("{\"type\":\"output_text\",\"annotations\":[],\"logprobs\":[]"));
    json_put_str(out, "text", text);
    json_close_object(out);
}

/* With no result, it has only begun. */
static void put_message(struct buf *out, const char *key, const struct response *response,
                        struct str text, const struct job_result *result)
{
    open_item(out, key, "message", response->message_id,
              result ? status_of(result) : "in_progress");
    json_put_str(out, "role", STR("assistant"));
    json_open_array(out, "content");
    if (result)
        put_text_part(out, NULL, text);
    buf_add(out, STR("]}"));
}

static struct str call_item_id(const struct response *response, const struct part *call)
{
    return ARENA_CONCAT(&response->turn.http->arena, STR("fc_"), call->id);
}

static void put_call(struct buf *out, const char *key, const struct response *response,
                     const struct part *call, bool is_whole)
{
    open_item(out, key, "function_call", call_item_id(response, call),
              is_whole ? "completed" : "in_progress");
    json_put_str(out, "call_id", call->id);
    json_put_str(out, "name", call->name);
    json_put_str(out, "arguments", is_whole ? call->text : STR(""));
    json_close_object(out);
}

static void put_usage(struct buf *out, const struct usage *usage)
{
    json_open_object(out, "usage");
    json_put_int(out, "input_tokens", (int64_t)usage->input);
    json_open_object(out, "input_tokens_details");
    json_put_int(out, "cached_tokens", (int64_t)usage->cached);
    json_close_object(out);
    json_put_int(out, "output_tokens", (int64_t)usage->output);
    json_put_raw(out, "output_tokens_details", STR("{\"reasoning_tokens\":0}"));
    json_put_int(out, "total_tokens", (int64_t)(usage->input + usage->output));
    json_close_object(out);
}

static void open_response(struct buf *out, const char *key, const struct response *response,
                          const char *status)
{
    json_open_object(out, key);
    json_put_str(out, "id", response->id);
    json_put_str(out, "object", STR("response"));
    json_put_int(out, "created_at", response->turn.created);
    json_put_str(out, "model", response->turn.model);
    json_put_str(out, "status", str_from(status));
    json_put_bool(out, "parallel_tool_calls", true);
    json_put_raw(out, NULL, response->echo);
}

static void close_without_output(struct buf *out)
{
    json_put_raw(out, NULL, STR("\"incomplete_details\":null,\"output\":[],\"usage\":null}"));
}

static void put_finished(struct buf *out, const char *key, const struct response *response,
                         struct str text, const struct job_result *result)
{
    open_response(out, key, response, status_of(result));
    json_put_raw(out, "error", STR("null"));
    json_put_raw(out, "incomplete_details",
                 result->outcome == OUTCOME_CUT ? STR("{\"reason\":\"max_output_tokens\"}")
                                                : STR("null"));
    json_open_array(out, "output");
    if (has_message(text, result))
        put_message(out, NULL, response, text, result);
    VEC_EACH (call, &result->calls)
        put_call(out, NULL, response, call, true);
    json_close_array(out);
    put_usage(out, &result->usage);
    json_close_object(out);
}

static void put_whole(struct client_turn *turn, const struct job_result *result, struct buf *out)
{
    put_finished(out, NULL, response_of(turn), result->text, result);
}

/* Returns where its other members go, until send_event(). */
static struct buf *open_event(struct response *response, const char *type)
{
    struct buf *event = &response->event;
    response->event_type = type;
    buf_truncate(event, 0);
    json_open_object(event, NULL);
    json_put_str(event, "type", str_from(type));
    json_put_int(event, "sequence_number", response->sequence++);
    return event;
}

static struct buf *open_item_event(struct response *response, const char *type, int64_t index)
{
    struct buf *event = open_event(response, type);
    json_put_int(event, "output_index", index);
    return event;
}

static struct buf *open_text_event(struct response *response, const char *type)
{
    struct buf *event = open_item_event(response, type, 0);
    json_put_str(event, "item_id", response->message_id);
    json_put_int(event, "content_index", 0);
    return event;
}

static void send_event(struct response *response)
{
    json_close_object(&response->event);
    http_send_event(response->turn.http, response->event_type, buf_str(&response->event));
}

/* Not before there is something to tell, so that an early failure keeps its status. */
static void announce_once(struct response *response)
{
    static const char *const types[] = {"response.created", "response.in_progress"};
    if (response->sequence)
        return;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct buf *event = open_event(response, types[i]);
        open_response(event, "response", response, "in_progress");
        json_put_raw(event, "error", STR("null"));
        close_without_output(event);
        send_event(response);
    }
}

static void begin_message(struct response *response)
{
    announce_once(response);
    put_message(open_item_event(response, "response.output_item.added", 0), "item", response,
                STR(""), NULL);
    send_event(response);
    put_text_part(open_text_event(response, "response.content_part.added"), "part", STR(""));
    send_event(response);
}

static void send_text(struct response *response, const char *type, const char *key, struct str text)
{
    struct buf *event = open_text_event(response, type);
    json_put_str(event, key, text);
    json_put_raw(event, "logprobs", STR("[]"));
    send_event(response);
}

static void stream_text(struct client_turn *turn, struct str text)
{
    struct response *response = response_of(turn);
    if (!turn->has_streamed_text)
        begin_message(response);
    buf_add(&response->text, text);
    send_text(response, "response.output_text.delta", "delta", text);
}

static void end_message(struct response *response, const struct job_result *result)
{
    struct str text = buf_str(&response->text);
    if (!text.len)
        begin_message(response);
    send_text(response, "response.output_text.done", "text", text);
    put_text_part(open_text_event(response, "response.content_part.done"), "part", text);
    send_event(response);
    put_message(open_item_event(response, "response.output_item.done", 0), "item", response, text,
                result);
    send_event(response);
}

static void stream_call(struct response *response, const struct part *call, int64_t index)
{
    struct str id = call_item_id(response, call);
    put_call(open_item_event(response, "response.output_item.added", index), "item", response, call,
             false);
    send_event(response);

    struct buf *event = open_item_event(response, "response.function_call_arguments.delta", index);
    json_put_str(event, "item_id", id);
    json_put_str(event, "delta", call->text);
    send_event(response);

    event = open_item_event(response, "response.function_call_arguments.done", index);
    json_put_str(event, "item_id", id);
    json_put_str(event, "name", call->name);
    json_put_str(event, "arguments", call->text);
    send_event(response);

    put_call(open_item_event(response, "response.output_item.done", index), "item", response, call,
             true);
    send_event(response);
}

static void send_last_event(struct response *response)
{
    send_event(response);
    buf_release(&response->text);
    buf_release(&response->event);
    http_end_events(response->turn.http);
}

static void end_stream(struct client_turn *turn, const struct job_result *result)
{
    struct response *response = response_of(turn);
    struct str text = buf_str(&response->text);
    announce_once(response);
    int64_t index = 0;
    if (has_message(text, result)) {
        end_message(response, result);
        index++;
    }
    VEC_EACH (call, &result->calls)
        stream_call(response, call, index++);
    const char *type =
        result->outcome == OUTCOME_CUT ? "response.incomplete" : "response.completed";
    put_finished(open_event(response, type), "response", response, text, result);
    send_last_event(response);
}

/* The official SDK raises only for an event with a member "error", and the documentation gives that
 * event's code and message at its top. Other clients wait for response.failed. */
static void fail_stream(struct client_turn *turn, struct refusal refusal, struct str cause)
{
    struct response *response = response_of(turn);
    announce_once(response);
    struct buf *event = open_event(response, "error");
    json_put_str(event, "code", str_from(refusal.code));
    json_put_str(event, "message", cause);
    json_put_raw(event, "param", STR("null"));
    http_put_error(event, refusal.status, refusal.code, cause);
    send_event(response);

    event = open_event(response, "response.failed");
    open_response(event, "response", response, "failed");
    http_put_error(event, refusal.status, refusal.code, cause);
    close_without_output(event);
    send_last_event(response);
}

void responses_create(const struct api_call *call)
{
    static const struct client_format format = {
        responses_request_read, prepare, put_whole, stream_text, end_stream, fail_stream};
    client_turn_start(&ARENA_NEW(&call->http->arena, struct response)->turn, &format, call);
}
