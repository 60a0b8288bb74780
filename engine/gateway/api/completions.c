/* POST /v1/chat/completions: the answers of that format. */
#include "engine/gateway/api/chat_request.h"
#include "engine/gateway/api/client_turn.h"
#include "engine/gateway/api/mount.h"
#include "stdlib/base/json_writer.h"

struct chat {
    struct client_turn turn;
    bool wants_usage;
};

static void prepare(struct client_turn *turn, struct json_object *body)
{
    CONTAINER_OF(turn, struct chat, turn)->wants_usage =
        json_get_bool(json_get(body, "stream_options"), "include_usage");
}

static void open_reply(struct buf *out, const struct client_turn *turn, const char *object)
{
    buf_printf(out, "{\"id\":\"chatcmpl-%s\",\"object\":\"%s\"", turn->job.request.turn.ptr,
               object);
    json_put_int(out, "created", turn->created);
    json_put_str(out, "model", turn->model);
}

static void open_choice(struct buf *out, const char *key, bool with_role)
{
    json_put_raw(out, "choices", STR("[{\"index\":0"));
    json_open_object(out, key);
    if (with_role)
        json_put_str(out, "role", STR("assistant"));
}

/* With no result, the answer goes on. */
static void close_choice(struct buf *out, const struct job_result *result)
{
    json_close_object(out);
    json_put_raw(out, "finish_reason",
                 !result                            ? STR("null")
                 : result->outcome == OUTCOME_CUT   ? STR("\"length\"")
                 : result->outcome == OUTCOME_CALLS ? STR("\"tool_calls\"")
                                                    : STR("\"stop\""));
    buf_add(out, STR("}]"));
}

static void put_calls(struct buf *out, const struct parts *calls, bool with_index)
{
    if (!calls->count)
        return;
    json_open_array(out, "tool_calls");
    VEC_EACH (call, calls) {
        json_open_object(out, NULL);
        if (with_index)
            json_put_int(out, "index", call - calls->items);
        json_put_str(out, "id", call->id);
        json_put_str(out, "type", STR("function"));
        json_open_object(out, "function");
        json_put_str(out, "name", call->name);
        json_put_str(out, "arguments", call->text);
        buf_add(out, STR("}}"));
    }
    json_close_array(out);
}

static void put_content(struct buf *out, struct str text, const struct parts *calls)
{
    if (text.len || !calls->count)
        json_put_str(out, "content", text);
    else
        json_put_raw(out, "content", STR("null"));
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

static void put_whole(struct client_turn *turn, const struct job_result *result, struct buf *out)
{
    open_reply(out, turn, "chat.completion");
    open_choice(out, "message", true);
    put_content(out, result->text, &result->calls);
    put_calls(out, &result->calls, false);
    close_choice(out, result);
    put_usage(out, &result->usage);
    json_close_object(out);
}

static void open_chunk(struct buf *chunk, const struct client_turn *turn)
{
    buf_truncate(chunk, 0);
    open_reply(chunk, turn, "chat.completion.chunk");
}

static void send_chunk(const struct client_turn *turn, struct buf *chunk)
{
    json_close_object(chunk);
    http_send_event(turn->http, NULL, buf_str(chunk));
}

static void send_delta(const struct client_turn *turn, struct str text, const struct parts *calls)
{
    AUTO(buf_release) struct buf chunk = {0};
    open_chunk(&chunk, turn);
    open_choice(&chunk, "delta", !turn->has_streamed_text);
    put_content(&chunk, text, calls);
    put_calls(&chunk, calls, true);
    close_choice(&chunk, NULL);
    send_chunk(turn, &chunk);
}

static void stream_text(struct client_turn *turn, struct str text)
{
    send_delta(turn, text, &(struct parts){0});
}

static void end_stream(struct client_turn *turn, const struct job_result *result)
{
    if (result->calls.count || !turn->has_streamed_text)
        send_delta(turn, STR(""), &result->calls);
    AUTO(buf_release) struct buf chunk = {0};
    open_chunk(&chunk, turn);
    open_choice(&chunk, "delta", false);
    close_choice(&chunk, result);
    send_chunk(turn, &chunk);
    if (CONTAINER_OF(turn, struct chat, turn)->wants_usage) {
        open_chunk(&chunk, turn);
        json_put_raw(&chunk, "choices", STR("[]"));
        put_usage(&chunk, &result->usage);
        send_chunk(turn, &chunk);
    }
    http_send_event(turn->http, NULL, STR("[DONE]"));
    http_end_events(turn->http);
}

static void fail_stream(struct client_turn *turn, struct refusal refusal, struct str cause)
{
    endpoint_fail(turn->http, refusal, cause);
}

void completions_create(const struct api_call *call)
{
    static const struct client_format format = {chat_request_read, prepare,    put_whole,
                                                stream_text,       end_stream, fail_stream};
    client_turn_start(&ARENA_NEW(&call->http->arena, struct chat)->turn, &format, call);
}
