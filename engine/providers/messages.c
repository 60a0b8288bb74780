/* Anthropic's Messages API. A reasoning part's replay data is its whole block. */
#include "engine/providers/encode.h"

static void add_headers(struct arena *arena, struct strs *headers, const struct model *model)
{
    strs_push(arena, headers, STR("anthropic-version: 2023-06-01"));
    if (model->quirks.betas.len)
        strs_push(arena, headers,
                  ARENA_CONCAT(arena, STR("anthropic-beta: "), model->quirks.betas));
}

static void put_content(struct buf *out, const struct model *model, const struct message *message)
{
    VEC_EACH (part, &message->parts) {
        if (!encode_shows(model, part))
            continue;
        json_open_object(out, NULL);
        json_put_str(out, "type", part->kind == PART_PICTURE ? STR("image") : STR("document"));
        json_put_raw(out, "source", STR("{\"type\":\"base64\""));
        json_put_str(out, "media_type", part->media_type);
        json_put_str(out, "data", part->base64);
        buf_add(out, STR("}}"));
    }
    json_put_raw(out, NULL, STR("{\"type\":\"text\""));
    encode_text(out, "text", model, message);
    json_close_object(out);
}

static void put_call(struct buf *out, const struct model *model, const struct message *message,
                     const struct part *call)
{
    json_put_raw(out, NULL, STR("{\"type\":\"tool_use\""));
    encode_call_id(out, "id", model, message, call->id);
    json_put_str(out, "name", call->name);
    encode_arguments(out, "input", call);
    json_close_object(out);
}

static void put_assistant(struct buf *out, const struct model *model, const struct message *message,
                          bool current)
{
    /* Older models pass over the thinking of earlier turns. */
    bool with_thinking =
        (current || model->quirks.replays_reasoning || model->quirks.binds_thinking) &&
        encode_is_own(model, message);
    VEC_EACH (part, &message->parts) {
        const struct message alone = {ROLE_ASSISTANT, .parts = {part, 1, 1}};
        if (part->kind == PART_REASONING && with_thinking)
            json_put_raw(out, NULL, part->replay);
        else if (part->kind == PART_CALL)
            put_call(out, model, message, part);
        else if (encode_has_words(&alone))
            put_content(out, model, &alone);
    }
    if (message_is_reply(message) && !encode_has_words(message))
        put_content(out, model, message);
}

static void put_result(struct buf *out, const struct model *model, const struct message *message)
{
    json_put_raw(out, NULL, STR("{\"type\":\"tool_result\""));
    encode_call_id(out, "tool_use_id", model, message, message->call_id);
    if (message->is_error)
        json_put_bool(out, "is_error", true);
    if (encode_shows_any(model, message)) {
        json_open_array(out, "content");
        put_content(out, model, message);
        json_close_array(out);
    } else {
        encode_text(out, "content", model, message);
    }
    json_close_object(out);
}

static void put_turn(struct buf *out, const struct model *model, const struct turn_view *turn)
{
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        if (encode_starts_side(turn, message)) {
            json_open_object(out, NULL);
            json_put_str(out, "role",
                         message->role == ROLE_ASSISTANT ? STR("assistant") : STR("user"));
            json_open_array(out, "content");
        }
        if (message->role == ROLE_ASSISTANT)
            put_assistant(out, model, message, turn->current);
        else if (message->role == ROLE_TOOL)
            put_result(out, model, message);
        else
            put_content(out, model, message);
        if (turn->current && i + 1 == turn->count) {
            /* Reopens the last block, so that the next request finds all of this one cached. */
            buf_truncate(out, out->len - 1);
            buf_add(out, STR("," CACHE_MARK "}"));
        }
        if (encode_ends_side(turn, message))
            buf_add(out, STR("]}"));
    }
}

/* Thinking with a budget cannot start in the middle of a turn. */
static bool may_think(const struct model_request *request)
{
    const struct model *model = request->model;
    const struct message *first_step = NULL;
    for (size_t i = request->turn.count; i-- > 0 && request->turn.messages[i].role != ROLE_USER;) {
        if (request->turn.messages[i].role == ROLE_ASSISTANT)
            first_step = &request->turn.messages[i];
    }
    return !model->thinking_budget || (model->thinking_budget < request->max_tokens &&
                                       (!first_step || (encode_is_own(model, first_step) &&
                                                        message_find(first_step, PART_REASONING))));
}

static void put_request(struct buf *out, const struct model_request *request)
{
    const struct model *model = request->model;
    bool thinks = may_think(request);
    encode_model(out, model);
    json_put_raw(out, NULL, thinks ? model->thinking : STR(""));
    json_put_int(out, "max_tokens", request->max_tokens);
    if (request->tools.count) {
        json_open_array(out, "tools");
        VEC_EACH (tool, &request->tools) {
            json_open_object(out, NULL);
            encode_tool(out, model, tool, "input_schema");
            json_close_object(out);
        }
        json_close_array(out);
    }
    json_put_raw(out, "system", STR("[{\"type\":\"text\""));
    encode_system(out, "text", request);
    json_put_raw(out, NULL, STR(CACHE_MARK "}]"));
    json_open_array(out, "messages");
    json_put_raw(out, NULL, request->history);
    /* Without thinking, the turn may hold none. */
    struct model other = *model;
    other.id = STR("");
    put_turn(out, thinks ? model : &other, &request->turn);
    json_close_array(out);
    if (request->tools.count && request->must_answer)
        json_put_raw(out, "tool_choice", STR("{\"type\":\"none\"}"));
}

/* Counts are running totals, and input_tokens leaves out what the cache took or gave. */
static void read_usage(struct answer *answer, struct json_object *usage)
{
    struct usage *total = &answer->usage;
    total->cached = size_max(total->cached, answer_count(usage, "cache_read_input_tokens"));
    total->output = size_max(total->output, answer_count(usage, "output_tokens"));
    total->input = size_max(total->input, total->cached + answer_count(usage, "input_tokens") +
                                              answer_count(usage, "cache_creation_input_tokens"));
}

/* Until its block is complete, a reasoning part holds the thinking and the signature. */
static void extend_thinking(struct answer_part *part, struct json_object *block)
{
    buf_add(&part->text, json_get_str(block, "thinking"));
    buf_add(&part->replay, json_get_str(block, "signature"));
}

static void start_block(struct answer *answer, int64_t index, struct json_object *block)
{
    struct str type = json_get_str(block, "type");
    if (str_is(type, "text")) {
        /* Blocks that follow each other are one text, as with citations. */
        if (answer->open_text && answer->open_text != answer->parts.items[answer->parts.count - 1])
            answer_add_part(answer, PART_TEXT, index);
        answer_add_text(answer, json_get_str(block, "text"));
    } else if (str_is(type, "tool_use")) {
        answer_add_call(answer, index, json_get_str(block, "id"), json_get_str(block, "name"),
                        json_get(block, "input"));
    } else if (str_is(type, "thinking")) {
        struct answer_part *part = answer_add_part(answer, PART_REASONING, index);
        part->name = STR("thinking");
        extend_thinking(part, block);
    } else if (str_is(type, "redacted_thinking")) {
        buf_add(&answer_add_part(answer, PART_REASONING, INT64_MIN)->replay, json_text(block));
    }
}

static void extend_block(struct answer *answer, struct answer_part *part, struct json_object *delta)
{
    answer_add_text(answer, json_get_str(delta, "text"));
    if (part && part->kind == PART_CALL)
        answer_add_arguments(part, json_get(delta, "partial_json"));
    else if (part && part->kind == PART_REASONING && part->name.len)
        extend_thinking(part, delta);
}

static void complete(struct answer *answer)
{
    VEC_EACH (each, &answer->parts) {
        struct answer_part *part = *each;
        if (part->kind != PART_REASONING || !part->name.len)
            continue;
        struct buf block = {0};
        json_put_raw(&block, NULL, STR("{\"type\":\"thinking\""));
        json_put_str(&block, "thinking", buf_str(&part->text));
        json_put_str(&block, "signature", buf_str(&part->replay));
        json_close_object(&block);
        buf_release(&part->text);
        buf_release(&part->replay);
        part->replay = block;
    }
}

static const struct stop_name stops[] = {
    {"max_tokens", STOP_LENGTH}, {"model_context_window_exceeded", STOP_LENGTH},
    {"refusal", STOP_FILTER},    {"sensitive", STOP_FILTER},
    {"pause_turn", STOP_BROKEN}, {"schema_enforcement_failed", STOP_BROKEN},
    {NULL, STOP_DONE},
};

static void read_whole(struct answer *answer, struct json_object *message)
{
    struct json_object *blocks = json_get(message, "content");
    for (size_t i = 0; i < json_count(blocks); i++)
        start_block(answer, (int64_t)i, json_at(blocks, i));
    read_usage(answer, json_get(message, "usage"));
    answer_stop(answer, json_get_str(message, "stop_reason"), stops);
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
    } else if (str_is(type, "message_start")) {
        read_usage(answer, json_get(json_get(event, "message"), "usage"));
    } else if (str_is(type, "message_delta")) {
        answer_stop(answer, json_get_str(delta, "stop_reason"), stops);
        read_usage(answer, json_get(event, "usage"));
    } else if (str_is(type, "message_stop")) {
        answer_close(answer);
    } else if (str_is(type, "message")) {
        read_whole(answer, event);
    } else if (str_is(type, "error") || json_get(event, "error")) {
        answer_set_error(answer, event);
    }
}

const struct provider messages_provider = {
    .path = "/v1/messages",
    .key_header = "x-api-key: ",
    .base_is_root = true,
    .add_headers = add_headers,
    .put_turn = put_turn,
    .put_request = put_request,
    .read_event = read_event,
    .complete = complete,
};
