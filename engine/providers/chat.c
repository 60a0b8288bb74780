/* OpenAI's chat completions, as the many compatible servers speak them.
 *
 * A reasoning part's name is the member or the tag that it came in, and its replay data is
 * OpenRouter's reasoning_details. That of a call is its extra_content. */
#include "engine/providers/encode.h"

#include "engine/wire/reasoning_details.h"
#include "stdlib/base/unicode.h"

#define REASONING "reasoning_content"

static void put_media(struct buf *out, const struct part *part)
{
    if (part->kind == PART_PICTURE) {
        json_put_raw(out, NULL, STR("{\"type\":\"image_url\",\"image_url\":{"));
        encode_data_url(out, "url", part);
    } else {
        json_put_raw(out, NULL, STR("{\"type\":\"file\",\"file\":{"));
        json_put_str(out, "filename", part->name);
        encode_data_url(out, "file_data", part);
    }
    buf_add(out, STR("}}"));
}

/* A cache mark needs a list. Then every message has one, so that none changes as it ages. */
static void put_content(struct buf *out, const struct model *model, const struct message *message,
                        bool is_marked)
{
    bool with_media = message->role == ROLE_USER && encode_shows_any(model, message);
    if (!with_media && (!model->quirks.cache_marks || model->quirks.string_content)) {
        encode_text(out, "content", model, message);
        return;
    }
    json_put_raw(out, "content", STR("[{\"type\":\"text\""));
    encode_text(out, "text", model, message);
    if (is_marked && model->quirks.cache_marks)
        json_put_raw(out, NULL, STR(CACHE_MARK));
    json_close_object(out);
    VEC_EACH (part, &message->parts) {
        if (with_media && encode_shows(model, part))
            put_media(out, part);
    }
    json_close_array(out);
}

static void put_user(struct buf *out, const struct model *model, const struct message *message,
                     bool follows_result, bool is_marked)
{
    if (follows_result && model->quirks.assistant_after_result)
        json_put_raw(out, NULL,
                     STR("{\"role\":\"assistant\",\"content\":\"I have the results.\"}"));
    json_put_raw(out, NULL, STR("{\"role\":\"user\""));
    put_content(out, model, message, is_marked);
    json_close_object(out);
}

static void put_calls(struct buf *out, const struct model *model, const struct message *message)
{
    const struct part *first = message_find(message, PART_CALL);
    bool is_own = encode_is_own(model, message);
    json_open_array(out, "tool_calls");
    PARTS_EACH (call, message, PART_CALL) {
        json_put_raw(out, NULL, STR("{\"type\":\"function\""));
        encode_call_id(out, "id", model, message, call->id);
        json_open_object(out, "function");
        json_put_str(out, "name", call->name);
        encode_quoted_arguments(out, "arguments", call);
        json_close_object(out);
        if (is_own && call->replay.len)
            json_put_raw(out, "extra_content", call->replay);
        else if (call == first && model->quirks.signs_calls)
            json_put_raw(out, "extra_content",
                         STR("{\"google\":{\"thought_signature\":\"" FOREIGN_SIGNATURE "\"}}"));
        json_close_object(out);
    }
    json_close_array(out);
}

/* The reasoning that goes back, by where it goes. */
struct recollection {
    const struct part *in_text;
    struct str in_member;
    struct str details;
};

static struct recollection recollect(const struct model *model, const struct message *message,
                                     bool current)
{
    const struct model_quirks *quirks = &model->quirks;
    struct recollection found = {0};
    if (!encode_is_own(model, message) || quirks->refuses_reasoning ||
        !(current || quirks->replays_reasoning))
        return found;
    PARTS_EACH (part, message, PART_REASONING) {
        if (str_starts_with(part->name, STR("<")) || quirks->thinking_as_text)
            found.in_text = current && part->text.len ? part : NULL;
        else if (str_is(part->name, REASONING) || quirks->replays_reasoning)
            found.in_member = part->text;
        found.details = str_or(part->replay, found.details);
    }
    return found;
}

static void put_words(struct buf *out, const struct model *model, const struct message *message,
                      const struct part *thought)
{
    bool has_words = encode_has_words(message) || message_is_reply(message);
    if (!has_words && !thought) {
        json_put_raw(out, "content", model->quirks.string_content ? STR("\"\"") : STR("null"));
        return;
    }
    json_put_raw(out, "content", STR("\""));
    if (thought) {
        struct str tag = thought->name;
        tag = str_consume(&tag, STR("<")) ? tag : STR("think>");
        AUTO(arena_release) struct arena arena = {0};
        json_add_escaped(
            out, ARENA_CONCAT(&arena, STR("<"), tag, thought->text, STR("</"), tag, STR("\n\n")));
    }
    if (has_words)
        encode_add_text(out, model, message);
    buf_add_char(out, '"');
}

static void put_assistant(struct buf *out, const struct model *model, const struct message *message,
                          bool current)
{
    struct recollection reasoning = recollect(model, message, current);
    json_put_raw(out, NULL, STR("{\"role\":\"assistant\""));
    put_words(out, model, message, reasoning.in_text);
    if (!message_is_reply(message))
        put_calls(out, model, message);
    if (reasoning.in_member.len || model->quirks.replays_reasoning)
        json_put_str(out, REASONING, reasoning.in_member);
    json_put_raw(out, "reasoning_details", reasoning.details);
    json_close_object(out);
}

static void put_result(struct buf *out, const struct model *model, const struct turn_view *turn,
                       const struct message *result, bool is_marked)
{
    json_put_raw(out, NULL, STR("{\"role\":\"tool\""));
    encode_call_id(out, "tool_call_id", model, result, result->call_id);
    if (model->quirks.names_results)
        json_put_str(out, "name", encode_result_name(turn, result));
    put_content(out, model, result, is_marked);
    json_close_object(out);

    AUTO(arena_release) struct arena arena = {0};
    struct message media;
    if (encode_result_media(model, turn, result, &arena, &media))
        put_user(out, model, &media, true, false);
}

static void put_turn(struct buf *out, const struct model *model, const struct turn_view *turn)
{
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        bool is_marked = turn->current && i + 1 == turn->count;
        if (message->role == ROLE_ASSISTANT)
            put_assistant(out, model, message, turn->current);
        else if (message->role == ROLE_TOOL)
            put_result(out, model, turn, message, is_marked);
        else
            put_user(out, model, message, i > 0 && message[-1].role == ROLE_TOOL, is_marked);
    }
}

static void put_system(struct buf *out, const struct model_request *request)
{
    const struct model_quirks *quirks = &request->model->quirks;
    json_put_raw(out, NULL, STR("{\"role\":\"system\""));
    if (quirks->cache_marks && !quirks->string_content) {
        json_put_raw(out, "content", STR("[{\"type\":\"text\""));
        encode_system(out, "text", request);
        json_put_raw(out, NULL, STR(CACHE_MARK "}]"));
    } else {
        encode_system(out, "content", request);
    }
    json_close_object(out);
}

static void put_request(struct buf *out, const struct model_request *request)
{
    const struct model *model = request->model;
    encode_model(out, model);
    json_put_raw(out, NULL, model->thinking);
    if (model->quirks.usage_in_stream)
        json_put_raw(out, "stream_options", STR("{\"include_usage\":true}"));
    if (model->quirks.max_tokens_field.len)
        json_put_int(out, model->quirks.max_tokens_field.ptr, request->max_tokens);
    if (model->quirks.cache_key)
        json_put_str(out, "prompt_cache_key", request->cache_key);
    if (request->tools.count)
        encode_function_tools(out, request);
    json_open_array(out, "messages");
    put_system(out, request);
    json_put_raw(out, NULL, request->history);
    put_turn(out, model, &request->turn);
    json_close_array(out);
    if (request->tools.count && request->must_answer)
        json_put_str(out, "tool_choice", STR("none"));
}

/* Fragments are grouped by index. Gemini leaves the index out, and others give all calls the same
 * one, so a name that comes with a new id, or with none after whole arguments, is a new call. */
static bool starts_call(const struct answer_part *open, struct str id, struct str name,
                        struct json_object *arguments)
{
    if (!name.len || !open->name.len)
        return false;
    if (id.len && open->id.len)
        return !str_eq(id, open->id);
    /* Some repeat the name in every fragment, so the arguments are seldom worth parsing. */
    bool opens_object = json_object_is_type(arguments, json_type_object) ||
                        str_starts_with(unicode_trim(json_str(arguments)), STR("{"));
    if (!opens_object || !str_ends_with(unicode_trim(buf_str(&open->text)), STR("}")))
        return false;
    struct error ignored;
    AUTO(json_release)
    struct json_object *whole = json_parse_object(buf_str(&open->text), &ignored);
    return whole;
}

static void read_call_fragment(struct answer *answer, struct json_object *fragment)
{
    int64_t index = json_get_int(fragment, "index", -1);
    struct str id = json_get_str(fragment, "id");
    struct json_object *function = json_get(fragment, "function");
    struct json_object *arguments = json_get(function, "arguments");
    struct str name = json_get_str(function, "name");
    struct answer_part *call = answer_find_part(answer, index);
    if (!call || call->kind != PART_CALL || starts_call(call, id, name, arguments))
        call = answer_add_part(answer, PART_CALL, index);
    if (!call->id.len && id.len)
        call->id = arena_copy(&answer->arena, id);
    if (!call->name.len && name.len)
        call->name = arena_copy(&answer->arena, name);
    answer_add_arguments(call, arguments);
    if (!call->replay.len)
        buf_add(&call->replay, json_text(json_get(fragment, "extra_content")));
}

/* Mistral's content is a list of typed chunks, and so is a chunk's thinking. */
static void read_content(struct answer *answer, struct json_object *content, bool is_thinking)
{
    if (is_thinking)
        answer_add_reasoning(answer, "thinking", json_str(content));
    else
        answer_add_text(answer, json_str(content));
    for (size_t i = 0; i < json_count(content); i++) {
        struct json_object *chunk = json_at(content, i);
        struct str type = json_get_str(chunk, "type");
        read_content(answer, json_get(chunk, "thinking"), true);
        read_content(answer, json_get(chunk, "text"),
                     is_thinking || str_is(type, "thinking") ||
                         str_contains(type, STR("reasoning")));
        read_content(answer, json_get(chunk, "refusal"), is_thinking);
        answer->declines |= str_is(type, "refusal");
    }
}

static void note_details(struct answer *answer, struct json_object *details)
{
    for (size_t i = 0; i < json_count(details); i++) {
        struct json_object *fragment = json_at(details, i);
        if (!json_object_is_type(fragment, json_type_object))
            continue;
        if (!answer->notes)
            answer->notes = allocated(json_object_new_array());
        json_object_array_add(answer->notes, json_object_get(fragment));
        answer->other_bytes += 1 + json_get_str(fragment, "text").len +
                               json_get_str(fragment, "data").len +
                               json_get_str(fragment, "summary").len;
    }
}

static void complete(struct answer *answer)
{
    if (!answer->notes)
        return;
    AUTO(json_release) struct json_object *details = reasoning_details_join(answer->notes);
    struct answer_part *part = answer_last_part(answer, PART_REASONING);
    if (!part)
        part = answer_add_part(answer, PART_REASONING, INT64_MIN);
    buf_add(&part->replay, json_text(details));
}

static void read_delta(struct answer *answer, struct json_object *delta)
{
    struct str reasoning = json_get_str(delta, REASONING);
    answer_add_reasoning(answer, reasoning.len ? REASONING : "reasoning",
                         str_or(reasoning, json_get_str(delta, "reasoning")));
    note_details(answer, json_get(delta, "reasoning_details"));
    read_content(answer, json_get(delta, "content"), false);
    answer_add_text(answer, json_get_str(delta, "refusal"));
    answer->declines |= json_get_str(delta, "refusal").len > 0;
    struct json_object *calls = json_get(delta, "tool_calls");
    for (size_t i = 0; i < json_count(calls); i++)
        read_call_fragment(answer, json_at(calls, i));
}

static void read_usage(struct answer *answer, struct json_object *usage)
{
    if (!usage)
        return;
    uint64_t cached = answer_count(json_get(usage, "prompt_tokens_details"), "cached_tokens");
    answer->usage = (struct usage){
        .input = answer_count(usage, "prompt_tokens"),
        .cached = cached ? cached
                         : answer_count(usage, "prompt_cache_hit_tokens") +
                               answer_count(usage, "cached_tokens"),
        .output = answer_count(usage, "completion_tokens"),
    };
}

static const struct stop_name stops[] = {
    {"length", STOP_LENGTH},
    {"max_tokens", STOP_LENGTH},
    {"model_length", STOP_LENGTH},
    {"model_context_window_exceeded", STOP_LENGTH},
    {"content_filter", STOP_FILTER},
    {"refusal", STOP_FILTER},
    {"safety", STOP_FILTER},
    {"sensitive", STOP_FILTER},
    {"error", STOP_BROKEN},
    {"abort", STOP_BROKEN},
    {"network_error", STOP_BROKEN},
    {"insufficient_system_resource", STOP_BROKEN},
    {"malformed_response", STOP_BROKEN},
    {"malformed_function_call", STOP_BROKEN},
    {NULL, STOP_DONE},
};

static void read_event(struct answer *answer, struct json_object *event)
{
    struct json_object *choice = json_at(json_get(event, "choices"), 0);
    /* A server that ignores "stream" sends the whole message at once. */
    struct json_object *delta = json_get(choice, "delta");
    read_delta(answer, delta ? delta : json_get(choice, "message"));
    read_usage(answer, json_get(choice, "usage"));
    read_usage(answer, json_get(event, "usage"));
    answer_stop(answer, json_get_str(choice, "finish_reason"), stops);
    answer_stop(answer, json_get_str(choice, "native_finish_reason"), stops);
    /* The second shape is vLLM's, and the last MiniMax's. */
    if (json_get(event, "error") || str_is(json_get_str(event, "object"), "error"))
        answer_set_error(answer, event);
    else if (json_get(choice, "error"))
        answer_set_error(answer, choice);
    else if (json_get_int(json_get(event, "base_resp"), "status_code", 0))
        answer_set_error(answer, json_get(event, "base_resp"));
}

static bool avoid_param(struct model_quirks *quirks, const char *name)
{
    if (quirks->usage_in_stream && strcmp(name, "stream_options") == 0) {
        quirks->usage_in_stream = false;
        return true;
    }
    if (!str_is(quirks->max_tokens_field, name))
        return false;
    bool is_older = strcmp(name, "max_tokens") == 0;
    quirks->max_tokens_field = is_older ? STR("max_completion_tokens") : STR("max_tokens");
    return true;
}

const struct provider chat_provider = {
    .path = "/chat/completions",
    .key_header = BEARER_HEADER,
    .put_turn = put_turn,
    .put_request = put_request,
    .read_event = read_event,
    .complete = complete,
    .avoid_param = avoid_param,
};
