/* Anthropic's Messages API. */
#include "engine/provider/provider.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#define CACHE_MARK "\"cache_control\":{\"type\":\"ephemeral\"}"

static void add_headers(struct arena *arena, struct strs *headers, const struct model *model,
                        struct str key)
{
    const char *prefix =
        model->key_header == KEY_HEADER_BEARER ? "Authorization: Bearer " : "x-api-key: ";
    strs_push(arena, headers, STR("anthropic-version: 2023-06-01"));
    if (key.len)
        strs_push(arena, headers, arena_printf(arena, "%s%.*s", prefix, STR_ARG(key)));
}

static void put_content(struct buf *out, const struct message *message, bool with_images)
{
    for (size_t i = 0; with_images && i < message->images.count; i++) {
        json_put_raw(out, NULL, STR("{\"type\":\"image\",\"source\":{\"type\":\"base64\""));
        json_put_str(out, "media_type", message->images.items[i].media_type);
        json_put_str(out, "data", message->images.items[i].base64);
        buf_add(out, STR("}}"));
    }
    json_put_raw(out, NULL, STR("{\"type\":\"text\""));
    provider_put_text(out, "text", message, with_images);
    json_close_object(out);
}

static void put_assistant(struct buf *out, const struct model *model, const struct message *message,
                          bool current)
{
    /* Thinking is signed together with all that came before it, which trimming changes. */
    if (current && provider_wrote(model, message))
        json_put_raw(out, NULL, message->replay);
    if (!message->calls.count || unicode_trim(message->text).len)
        put_content(out, message, false);
    VEC_EACH (call, &message->calls) {
        AUTO(json_release) struct json_object *arguments = provider_call_arguments(call);
        json_put_raw(out, NULL, STR("{\"type\":\"tool_use\""));
        provider_put_call_id(out, "id", model, message, call->id);
        json_put_str(out, "name", call->name);
        json_put_raw(out, "input", json_text(arguments));
        json_close_object(out);
    }
}

static void put_result(struct buf *out, const struct model *model, const struct message *message,
                       bool with_images)
{
    json_put_raw(out, NULL, STR("{\"type\":\"tool_result\""));
    provider_put_call_id(out, "tool_use_id", model, message, message->call_id);
    if (message->is_error)
        json_put_bool(out, "is_error", true);
    if (with_images) {
        json_open_array(out, "content");
        put_content(out, message, true);
        json_close_array(out);
    } else {
        provider_put_text(out, "content", message, false);
    }
    json_close_object(out);
}

static bool same_side(const struct message *a, const struct message *b)
{
    return (a->role == ROLE_ASSISTANT) == (b->role == ROLE_ASSISTANT);
}

/* Neighbours from one side become the blocks of one message, since roles must alternate. */
static void put_turn(struct buf *out, const struct model *model, const struct turn_view *turn)
{
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        bool last = i + 1 == turn->count;
        if (i == 0 || !same_side(message - 1, message)) {
            json_open_object(out, NULL);
            json_put_str(out, "role",
                         message->role == ROLE_ASSISTANT ? STR("assistant") : STR("user"));
            json_open_array(out, "content");
        }
        if (message->role == ROLE_ASSISTANT)
            put_assistant(out, model, message, turn->current);
        else if (message->role == ROLE_TOOL)
            put_result(out, model, message, provider_sends_images(model, turn, message));
        else
            put_content(out, message, provider_sends_images(model, turn, message));
        if (last && turn->current) {
            /* Reopens the last block, so that the next request finds all of this one cached. */
            buf_truncate(out, out->len - 1);
            buf_add(out, STR("," CACHE_MARK "}"));
        }
        if (last || !same_side(message, message + 1))
            buf_add(out, STR("]}"));
    }
}

static void put_tools(struct buf *out, const struct model_request *request)
{
    json_open_array(out, "tools");
    VEC_EACH (tool, &request->tools) {
        json_open_object(out, NULL);
        json_put_str(out, "name", tool->name);
        json_put_str(out, "description", tool->description);
        json_put_raw(out, "input_schema", tool->parameters);
        json_close_object(out);
    }
    json_close_array(out);
    if (request->must_answer)
        json_put_raw(out, "tool_choice", STR("{\"type\":\"none\"}"));
}

static void put_request(struct buf *out, const struct model_request *request)
{
    json_put_int(out, "max_tokens", request->max_tokens);
    if (request->tools.count)
        put_tools(out, request);
    json_put_raw(out, "system", STR("[{\"type\":\"text\",\"text\":\""));
    buf_add(out, request->system);
    buf_add(out, STR("\"," CACHE_MARK "}]"));
    json_open_array(out, "messages");
    json_put_raw(out, NULL, request->history);
    put_turn(out, request->model, &request->turn);
    json_close_array(out);
}

/* Counts are running totals, and input_tokens leaves out what the cache took or gave. */
static void read_usage(struct answer *answer, struct json_object *usage)
{
    struct usage *total = &answer->usage;
    total->cached =
        (uint32_t)json_get_int(usage, "cache_read_input_tokens", (int64_t)total->cached);
    total->output = (uint32_t)json_get_int(usage, "output_tokens", (int64_t)total->output);
    uint64_t input = total->cached + (uint32_t)json_get_int(usage, "input_tokens", 0) +
                     (uint32_t)json_get_int(usage, "cache_creation_input_tokens", 0);
    if (input > total->input)
        total->input = input;
}

static void start_block(struct answer *answer, int64_t index, struct json_object *block)
{
    struct str type = json_get_str(block, "type");
    buf_add(&answer->text, json_get_str(block, "text"));
    if (str_is(type, "redacted_thinking"))
        json_put_raw(&answer->replay, NULL, json_text(block));
    bool is_call = str_is(type, "tool_use");
    struct answer_part *part =
        is_call || str_is(type, "thinking") ? answer_add_part(answer, index) : NULL;
    if (part) {
        part->is_call = is_call;
        part->id = arena_copy(&answer->arena, json_get_str(block, "id"));
        part->name = arena_copy(&answer->arena, json_get_str(block, "name"));
    }
}

static void extend_block(struct answer *answer, struct answer_part *part, struct json_object *delta)
{
    buf_add(&answer->text, json_get_str(delta, "text"));
    if (part) {
        buf_add(&part->body, json_get_str(delta, part->is_call ? "partial_json" : "thinking"));
        buf_add(&part->replay, json_get_str(delta, "signature"));
    }
}

static void stop_block(struct answer *answer, const struct answer_part *part)
{
    if (!part || part->is_call)
        return;
    json_put_raw(&answer->replay, NULL, STR("{\"type\":\"thinking\""));
    json_put_str(&answer->replay, "thinking", buf_str(&part->body));
    json_put_str(&answer->replay, "signature", buf_str(&part->replay));
    json_close_object(&answer->replay);
}

static void read_event(struct answer *answer, struct json_object *event)
{
    struct str type = json_get_str(event, "type");
    struct json_object *delta = json_get(event, "delta");
    int64_t index = json_get_int(event, "index", -1);
    if (str_is(type, "content_block_delta")) {
        extend_block(answer, answer_find_part(answer, index), delta);
    } else if (str_is(type, "content_block_start")) {
        start_block(answer, index, json_get(event, "content_block"));
    } else if (str_is(type, "content_block_stop")) {
        stop_block(answer, answer_find_part(answer, index));
    } else if (str_is(type, "message_start")) {
        read_usage(answer, json_get(json_get(event, "message"), "usage"));
    } else if (str_is(type, "message_delta")) {
        struct str reason = json_get_str(delta, "stop_reason");
        answer->truncated |=
            str_is(reason, "max_tokens") || str_is(reason, "model_context_window_exceeded");
        read_usage(answer, json_get(event, "usage"));
    } else if (str_is(type, "message_stop")) {
        answer->finished = answer->closed = true;
    } else if (str_is(type, "error")) {
        answer_set_error(answer, event);
    }
}

const struct provider anthropic_provider = {"/v1/messages", add_headers, put_turn, put_request,
                                            read_event};
