/* OpenAI's Responses API, with nothing stored at the provider.
 *
 * A reasoning part's replay data is its whole item. That of a text or a call is its item's id, as a
 * JSON string, and a text's name is its phase. */
#include "engine/providers/encode.h"

#include "stdlib/base/hash.h"

enum { LEAST_CAP = 16 };

static void put_input(struct buf *out, const char *key, const struct model *model,
                      const struct message *message)
{
    json_put_raw(out, key, STR("[{\"type\":\"input_text\""));
    encode_text(out, "text", model, message);
    json_close_object(out);
    VEC_EACH (part, &message->parts) {
        if (!encode_shows(model, part))
            continue;
        if (part->kind == PART_PICTURE) {
            json_put_raw(out, NULL, STR("{\"type\":\"input_image\",\"detail\":\"auto\""));
            encode_data_url(out, "image_url", part);
        } else {
            json_put_raw(out, NULL, STR("{\"type\":\"input_file\""));
            json_put_str(out, "filename", part->name);
            encode_data_url(out, "file_data", part);
        }
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_words(struct buf *out, const struct model *model, const struct message *alone,
                      struct str phase, struct str id)
{
    json_put_raw(out, NULL, STR("{\"type\":\"message\",\"role\":\"assistant\""));
    if (phase.len)
        json_put_str(out, "phase", phase);
    if (!id.len) {
        encode_text(out, "content", model, alone);
        json_close_object(out);
        return;
    }
    json_put_raw(out, "id", id);
    json_put_str(out, "status", STR("completed"));
    json_put_raw(out, "content", STR("[{\"type\":\"output_text\",\"annotations\":[]"));
    encode_text(out, "text", model, alone);
    buf_add(out, STR("}]}"));
}

static void put_call(struct buf *out, const struct model *model, const struct message *message,
                     const struct part *call, struct str id)
{
    json_put_raw(out, NULL, STR("{\"type\":\"function_call\""));
    json_put_raw(out, "id", id);
    encode_call_id(out, "call_id", model, message, call->id);
    json_put_str(out, "name", call->name);
    encode_quoted_arguments(out, "arguments", call);
    json_close_object(out);
}

/* Reasoning is refused without the item that followed it, and that item's id without it. So
 * reasoning waits for an item with an id, and ids go only after reasoning. */
static void put_assistant(struct buf *out, const struct model *model, const struct message *message)
{
    bool is_own = encode_is_own(model, message);
    bool has_reasoned = false;
    const struct part *unsent = message->parts.items;
    VEC_EACH (part, &message->parts) {
        if (part->kind == PART_REASONING)
            continue;
        for (; is_own && part->replay.len && unsent < part; unsent++) {
            json_put_raw(out, NULL, unsent->replay);
            has_reasoned |= unsent->replay.len > 0;
        }
        unsent = part + 1;
        struct str id = has_reasoned ? part->replay : STR("");
        if (part->kind == PART_CALL)
            put_call(out, model, message, part, id);
        else
            put_words(out, model, &(struct message){ROLE_ASSISTANT, .parts = {part, 1, 1}},
                      is_own ? part->name : STR(""), id);
    }
    if (message_is_reply(message) && !encode_has_words(message))
        put_words(out, model, message, STR(""), STR(""));
}

static void put_turn(struct buf *out, const struct model *model, const struct turn_view *turn)
{
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        if (message->role == ROLE_ASSISTANT) {
            put_assistant(out, model, message);
            continue;
        }
        const char *key = message->role == ROLE_TOOL ? "output" : "content";
        if (message->role == ROLE_TOOL) {
            json_put_raw(out, NULL, STR("{\"type\":\"function_call_output\""));
            encode_call_id(out, "call_id", model, message, message->call_id);
        } else {
            json_put_raw(out, NULL, STR("{\"role\":\"user\""));
        }
        if (encode_shows_any(model, message))
            put_input(out, key, model, message);
        else
            encode_text(out, key, model, message);
        json_close_object(out);
    }
}

/* Unless a tool says that it is not strict, the model fills its optional arguments with blanks. */
static void put_tools(struct buf *out, const struct model_request *request)
{
    json_open_array(out, "tools");
    VEC_EACH (tool, &request->tools) {
        json_put_raw(out, NULL, STR("{\"type\":\"function\""));
        encode_tool(out, request->model, tool, "parameters");
        if (!request->model->quirks.refuses_strict)
            json_put_bool(out, "strict", false);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_request(struct buf *out, const struct model_request *request)
{
    const struct model *model = request->model;
    encode_model(out, model);
    json_put_raw(out, NULL, model->thinking);
    json_put_int(out, "max_output_tokens", (int64_t)size_max(request->max_tokens, LEAST_CAP));
    if (model->quirks.cache_key)
        json_put_str(out, "prompt_cache_key", request->cache_key);
    if (request->tools.count)
        put_tools(out, request);
    if (!model->quirks.refuses_instructions)
        encode_system(out, "instructions", request);
    json_open_array(out, "input");
    if (model->quirks.refuses_instructions) {
        json_put_raw(out, NULL, STR("{\"role\":\"system\""));
        encode_system(out, "content", request);
        json_close_object(out);
    }
    json_put_raw(out, NULL, request->history);
    put_turn(out, model, &request->turn);
    json_close_array(out);
    if (request->tools.count && request->must_answer)
        json_put_str(out, "tool_choice", STR("none"));
}

/* An item is known by its id, or without one by its place. */
static int64_t index_of(struct str id, int64_t place)
{
    return id.len ? (int64_t)(hash_str(id, 0) >> 1) : place;
}

static struct answer_part *message_part(struct answer *answer, int64_t index,
                                        struct json_object *item)
{
    struct str phase = json_get_str(item, "phase");
    struct answer_part *part = answer_find_part(answer, index);
    if (!part || (part->kind != PART_TEXT && part->kind != PART_ASIDE))
        part = answer_add_part(answer, str_is(phase, "commentary") ? PART_ASIDE : PART_TEXT, index);
    if (!part->name.len && phase.len)
        part->name = arena_copy(&answer->arena, phase);
    return part;
}

static void add_words(struct answer *answer, struct answer_part *part, struct str words)
{
    part->has_begun |= words.len > 0;
    if (part->kind == PART_ASIDE)
        buf_add(&part->text, words);
    else
        answer_add_text(answer, words);
}

static void set_replay(struct answer_part *part, struct json_object *value)
{
    buf_truncate(&part->replay, 0);
    buf_add(&part->replay, json_text(value));
}

static void read_message(struct answer *answer, int64_t index, struct json_object *item)
{
    struct answer_part *part = message_part(answer, index, item);
    struct json_object *content = part->has_begun ? NULL : json_get(item, "content");
    for (size_t i = 0; i < json_count(content); i++) {
        struct str refusal = json_get_str(json_at(content, i), "refusal");
        add_words(answer, part, str_or(json_get_str(json_at(content, i), "text"), refusal));
        answer->declines |= refusal.len > 0;
    }
    set_replay(part, json_get(item, "id"));
}

/* Without its encrypted content, the item would only name one that was not stored. */
static void read_reasoning(struct answer_part *part, struct json_object *item)
{
    if (part && part->kind == PART_REASONING && json_get_str(item, "encrypted_content").len)
        set_replay(part, item);
}

static void read_item(struct answer *answer, int64_t place, struct json_object *item)
{
    struct str type = json_get_str(item, "type");
    int64_t index = index_of(json_get_str(item, "id"), place);
    if (str_is(type, "message"))
        read_message(answer, index, item);
    else if (str_is(type, "reasoning"))
        read_reasoning(answer_add_part(answer, PART_REASONING, index), item);
    else if (str_is(type, "function_call"))
        set_replay(answer_add_call(answer, index, json_get_str(item, "call_id"),
                                   json_get_str(item, "name"), json_get(item, "arguments")),
                   json_get(item, "id"));
}

static const struct stop_name stops[] = {
    {"completed", STOP_DONE},    {"max_output_tokens", STOP_LENGTH},
    {"max_tokens", STOP_LENGTH}, {"content_filter", STOP_FILTER},
    {NULL, STOP_BROKEN},
};

/* Azure gives encrypted content only here. A call that was cut short may be only here too. */
static void read_response(struct answer *answer, struct json_object *response, struct str status)
{
    struct json_object *output = json_get(response, "output");
    bool has_words = answer->filter.fed || answer_last_part(answer, PART_ASIDE);
    bool has_calls = answer->calls;
    for (size_t i = 0; i < json_count(output); i++) {
        struct json_object *item = json_at(output, i);
        struct str type = json_get_str(item, "type");
        if (str_is(type, "reasoning") && (has_words || has_calls))
            read_reasoning(answer_find_part(answer, index_of(json_get_str(item, "id"), (int64_t)i)),
                           item);
        else if (str_is(type, "function_call") ? !has_calls : !has_words)
            read_item(answer, (int64_t)i, item);
    }
    struct json_object *usage = json_get(response, "usage");
    answer->usage = (struct usage){
        .input = answer_count(usage, "input_tokens"),
        .cached = answer_count(json_get(usage, "input_tokens_details"), "cached_tokens"),
        .output = answer_count(usage, "output_tokens"),
    };
    answer_stop(answer,
                str_or(json_get_str(json_get(response, "incomplete_details"), "reason"), status),
                stops);
    if (json_get(response, "error"))
        answer_set_error(answer, response);
    answer_close(answer);
}

static void read_event(struct answer *answer, struct json_object *event)
{
    struct str type = json_get_str(event, "type");
    struct json_object *item = json_get(event, "item");
    int64_t place = json_get_int(event, "output_index", 0);
    if (!str_consume(&type, STR("response."))) {
        if (json_get(event, "output"))
            read_response(answer, event, json_get_str(event, "status"));
        else if (str_is(type, "error") || json_get(event, "error"))
            answer_set_error(answer, event);
    } else if (str_is(type, "output_text.delta") || str_is(type, "refusal.delta")) {
        struct str id = json_get_str(event, "item_id");
        int64_t index =
            id.len || !answer->open_text ? index_of(id, place) : answer->open_text->index;
        add_words(answer, message_part(answer, index, NULL), json_get_str(event, "delta"));
        answer->declines |= str_is(type, "refusal.delta");
    } else if (str_is(type, "output_item.added")) {
        if (str_is(json_get_str(item, "type"), "message"))
            message_part(answer, index_of(json_get_str(item, "id"), place), item);
        answer->has_begun_call |= str_is(json_get_str(item, "type"), "function_call");
    } else if (str_is(type, "output_item.done")) {
        read_item(answer, place, item);
    } else if (str_is(type, "completed") || str_is(type, "incomplete") || str_is(type, "failed")) {
        read_response(answer, json_get(event, "response"), type);
    }
}

const struct provider responses_provider = {
    .path = "/responses",
    .key_header = BEARER_HEADER,
    .put_turn = put_turn,
    .put_request = put_request,
    .read_event = read_event,
};
