/* OpenAI's chat completions, as it and the many compatible servers speak them. */
#include "engine/provider/provider.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

static void add_headers(struct arena *arena, struct strs *headers, UNUSED const struct model *model,
                        struct str key)
{
    if (key.len)
        strs_push(arena, headers, arena_printf(arena, "Authorization: Bearer %.*s", STR_ARG(key)));
}

static void put_images(struct buf *out, const struct message *message)
{
    VEC_EACH (image, &message->images) {
        json_put_raw(out, NULL, STR("{\"type\":\"image_url\",\"image_url\":{\"url\":\"data:"));
        json_add_escaped(out, image->media_type);
        buf_add(out, STR(";base64,"));
        json_add_escaped(out, image->base64);
        buf_add(out, STR("\"}}"));
    }
}

static void put_user(struct buf *out, const struct message *message, bool with_images)
{
    json_put_raw(out, NULL, STR("{\"role\":\"user\""));
    if (with_images) {
        json_open_array(out, "content");
        json_put_raw(out, NULL, STR("{\"type\":\"text\""));
        provider_put_text(out, "text", message, true);
        json_close_object(out);
        put_images(out, message);
        json_close_array(out);
    } else {
        provider_put_text(out, "content", message, false);
    }
    json_close_object(out);
}

static void put_calls(struct buf *out, const struct model *model, const struct message *message,
                      bool with_replay)
{
    json_open_array(out, "tool_calls");
    VEC_EACH (call, &message->calls) {
        AUTO(json_release) struct json_object *arguments = provider_call_arguments(call);
        json_put_raw(out, NULL, STR("{\"type\":\"function\""));
        provider_put_call_id(out, "id", model, message, call->id);
        json_open_object(out, "function");
        json_put_str(out, "name", call->name);
        json_put_str(out, "arguments", json_text(arguments));
        json_close_object(out);
        if (with_replay)
            json_put_raw(out, "extra_content", call->replay);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_assistant(struct buf *out, const struct model *model, const struct message *message,
                          bool current)
{
    bool with_replay =
        provider_wrote(model, message) && (current || model->quirks.replays_reasoning);
    json_put_raw(out, NULL, STR("{\"role\":\"assistant\""));
    if (message->calls.count && !message->text.len)
        json_put_raw(out, "content", STR("null"));
    else
        provider_put_text(out, "content", message, false);
    if (message->calls.count)
        put_calls(out, model, message, with_replay);
    if (with_replay && message->replay.len)
        json_put_raw(out, NULL, message->replay);
    else if (model->quirks.replays_reasoning)
        json_put_str(out, "reasoning_content", STR(""));
    json_close_object(out);
}

static void put_result(struct buf *out, const struct model *model, const struct message *message,
                       bool with_images)
{
    json_put_raw(out, NULL, STR("{\"role\":\"tool\""));
    provider_put_call_id(out, "tool_call_id", model, message, message->call_id);
    provider_put_text(out, "content", message, with_images);
    json_close_object(out);
}

/* A tool's result can hold only text, so its pictures follow the results, as a user's. */
static void put_result_images(struct buf *out, const struct model *model,
                              const struct turn_view *turn, size_t last)
{
    for (size_t i = last + 1; i-- > 0 && turn->messages[i].role == ROLE_TOOL;) {
        const struct message *result = &turn->messages[i];
        struct message shown = {.text = STR("[From the tool call above.]"),
                                .images = result->images};
        if (provider_sends_images(model, turn, result))
            put_user(out, &shown, true);
    }
}

static void put_turn(struct buf *out, const struct model *model, const struct turn_view *turn)
{
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        bool with_images = provider_sends_images(model, turn, message);
        if (message->role == ROLE_USER) {
            put_user(out, message, with_images);
        } else if (message->role == ROLE_ASSISTANT) {
            put_assistant(out, model, message, turn->current);
        } else if (message->role == ROLE_TOOL) {
            put_result(out, model, message, with_images);
            if (i + 1 == turn->count || message[1].role != ROLE_TOOL)
                put_result_images(out, model, turn, i);
        }
    }
}

static void put_tools(struct buf *out, const struct model_request *request)
{
    json_open_array(out, "tools");
    VEC_EACH (tool, &request->tools) {
        json_put_raw(out, NULL, STR("{\"type\":\"function\",\"function\":{"));
        json_put_str(out, "name", tool->name);
        json_put_str(out, "description", tool->description);
        json_put_raw(out, "parameters", tool->parameters);
        buf_add(out, STR("}}"));
    }
    json_close_array(out);
    if (request->must_answer)
        json_put_str(out, "tool_choice", STR("none"));
}

static void put_request(struct buf *out, const struct model_request *request)
{
    const struct model *model = request->model;
    if (model->quirks.usage_in_stream)
        json_put_raw(out, "stream_options", STR("{\"include_usage\":true}"));
    if (model->quirks.max_tokens_field.len)
        json_put_int(out, model->quirks.max_tokens_field.ptr, request->max_tokens);
    if (request->tools.count)
        put_tools(out, request);
    json_open_array(out, "messages");
    buf_add(out, STR("{\"role\":\"system\",\"content\":\""));
    buf_add(out, request->system);
    buf_add(out, STR("\"}"));
    json_put_raw(out, NULL, request->history);
    put_turn(out, model, &request->turn);
    json_close_array(out);
}

/* Fragments are grouped by index. Gemini leaves the index out, and then a new id is a new call. */
static void read_call_fragment(struct answer *answer, struct json_object *fragment)
{
    int64_t index = json_get_int(fragment, "index", -1);
    struct str id = json_get_str(fragment, "id");
    struct json_object *function = json_get(fragment, "function");
    struct str name = json_get_str(function, "name");
    struct answer_part *call = answer_find_part(answer, index);
    if (!call || (id.len && call->id.len && name.len && !str_eq(id, call->id)))
        call = answer_add_part(answer, index);
    if (!call)
        return;
    call->is_call = true;
    if (!call->id.len && id.len)
        call->id = arena_copy(&answer->arena, id);
    if (!call->name.len && name.len)
        call->name = arena_copy(&answer->arena, name);
    buf_add(&call->body, json_get_str(function, "arguments"));
    if (!call->replay.len)
        buf_add(&call->replay, json_text(json_get(fragment, "extra_content")));
}

static void read_delta(struct answer *answer, struct json_object *delta)
{
    buf_add(&answer->text, json_get_str(delta, "content"));
    buf_add(&answer->text, json_get_str(delta, "refusal"));
    buf_add(&answer->reasoning, json_get_str(delta, "reasoning_content"));
    struct json_object *details = json_get(delta, "reasoning_details");
    for (size_t i = 0; i < json_count(details); i++)
        json_put_raw(&answer->details, NULL, json_text(json_at(details, i)));
    struct json_object *calls = json_get(delta, "tool_calls");
    for (size_t i = 0; i < json_count(calls); i++)
        read_call_fragment(answer, json_at(calls, i));
}

static void finish(struct answer *answer, struct str reason)
{
    answer->finished = true;
    answer->truncated = str_is(reason, "length");
    buf_truncate(&answer->replay, 0);
    if (answer->reasoning.len)
        json_put_str(&answer->replay, "reasoning_content", buf_str(&answer->reasoning));
    if (answer->details.len) {
        json_open_array(&answer->replay, "reasoning_details");
        buf_add(&answer->replay, buf_str(&answer->details));
        json_close_array(&answer->replay);
    }
}

static void read_event(struct answer *answer, struct json_object *event)
{
    struct json_object *choice = json_at(json_get(event, "choices"), 0);
    struct json_object *usage = json_get(event, "usage");
    struct str reason = json_get_str(choice, "finish_reason");
    /* A server that ignores "stream" sends the whole message at once. */
    struct json_object *delta = json_get(choice, "delta");
    read_delta(answer, delta ? delta : json_get(choice, "message"));
    if (json_get(event, "error") || str_is(reason, "error"))
        answer_set_error(answer, event);
    else if (reason.len)
        finish(answer, reason);
    if (usage) {
        struct json_object *details = json_get(usage, "prompt_tokens_details");
        answer->usage = (struct usage){
            .input = (uint32_t)json_get_int(usage, "prompt_tokens", 0),
            .cached = (uint32_t)json_get_int(details, "cached_tokens", 0),
            .output = (uint32_t)json_get_int(usage, "completion_tokens", 0),
        };
    }
}

const struct provider openai_provider = {"/chat/completions", add_headers, put_turn, put_request,
                                         read_event};
