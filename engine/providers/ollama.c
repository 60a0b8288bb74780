/* Ollama's own API, which alone lets a request set the size of the context. */
#include "engine/providers/encode.h"

static void put_pictures(struct buf *out, const struct model *model, const struct message *message)
{
    if (!encode_shows_any(model, message))
        return;
    json_open_array(out, "images");
    PARTS_EACH (picture, message, PART_PICTURE) {
        if (encode_shows(model, picture))
            json_put_str(out, NULL, picture->base64);
    }
    json_close_array(out);
}

static void put_user(struct buf *out, const struct model *model, const struct message *message)
{
    json_put_raw(out, NULL, STR("{\"role\":\"user\""));
    encode_text(out, "content", model, message);
    put_pictures(out, model, message);
    json_close_object(out);
}

static void put_calls(struct buf *out, const struct message *message)
{
    json_open_array(out, "tool_calls");
    PARTS_EACH (call, message, PART_CALL) {
        json_put_raw(out, NULL, STR("{\"function\":{"));
        json_put_str(out, "name", call->name);
        encode_arguments(out, "arguments", call);
        buf_add(out, STR("}}"));
    }
    json_close_array(out);
}

static void put_assistant(struct buf *out, const struct model *model, const struct message *message,
                          bool current)
{
    const struct part *reasoning = message_find(message, PART_REASONING);
    json_put_raw(out, NULL, STR("{\"role\":\"assistant\""));
    if (encode_has_words(message) || message_is_reply(message))
        encode_text(out, "content", model, message);
    else
        json_put_str(out, "content", STR(""));
    if (!message_is_reply(message))
        put_calls(out, message);
    if (current && reasoning && encode_is_own(model, message))
        json_put_str(out, "thinking", reasoning->text);
    json_close_object(out);
}

/* Most models' templates show only a user's pictures. */
static void put_result(struct buf *out, const struct model *model, const struct turn_view *turn,
                       const struct message *result)
{
    json_put_raw(out, NULL, STR("{\"role\":\"tool\""));
    json_put_str(out, "tool_name", encode_result_name(turn, result));
    encode_text(out, "content", model, result);
    json_close_object(out);

    AUTO(arena_release) struct arena arena = {0};
    struct message media;
    if (encode_result_media(model, turn, result, &arena, &media))
        put_user(out, model, &media);
}

static void put_turn(struct buf *out, const struct model *model, const struct turn_view *turn)
{
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        if (message->role == ROLE_ASSISTANT)
            put_assistant(out, model, message, turn->current);
        else if (message->role == ROLE_TOOL)
            put_result(out, model, turn, message);
        else
            put_user(out, model, message);
    }
}

static void put_request(struct buf *out, const struct model_request *request)
{
    const struct model *model = request->model;
    encode_model(out, model);
    json_put_raw(out, NULL, model->thinking);
    /* Otherwise it drops what does not fit, and says nothing. */
    json_put_bool(out, "truncate", false);
    json_put_bool(out, "shift", false);
    json_open_object(out, "options");
    json_put_int(out, "num_ctx", model->context_window);
    json_put_int(out, "num_predict", request->max_tokens);
    json_put_raw(out, NULL, model->options);
    json_close_object(out);
    /* It has no tool_choice. */
    if (request->tools.count && !request->must_answer)
        encode_function_tools(out, request);
    json_put_raw(out, "messages", STR("[{\"role\":\"system\""));
    encode_system(out, "content", request);
    json_close_object(out);
    json_put_raw(out, NULL, request->history);
    put_turn(out, model, &request->turn);
    json_close_array(out);
}

static const struct stop_name stops[] = {{"length", STOP_LENGTH}, {NULL, STOP_DONE}};

static void read_event(struct answer *answer, struct json_object *event)
{
    struct json_object *message = json_get(event, "message");
    struct json_object *calls = json_get(message, "tool_calls");
    answer_add_reasoning(answer, "thinking", json_get_str(message, "thinking"));
    answer_add_text(answer, json_get_str(message, "content"));
    for (size_t i = 0; i < json_count(calls); i++) {
        struct json_object *function = json_get(json_at(calls, i), "function");
        answer_add_call(answer, 0, json_get_str(json_at(calls, i), "id"),
                        json_get_str(function, "name"), json_get(function, "arguments"));
    }
    if (json_get(event, "error")) {
        answer_set_error(answer, event);
    } else if (json_get_bool(event, "done")) {
        answer->usage = (struct usage){.input = answer_count(event, "prompt_eval_count"),
                                       .output = answer_count(event, "eval_count")};
        answer_stop(answer, json_get_str(event, "done_reason"), stops);
        answer_close(answer);
    }
}

static struct server_facts read_facts(struct json_object *description)
{
    struct json_object *info = json_get(description, "model_info");
    struct json_object *abilities = json_get(description, "capabilities");
    AUTO(buf_release) struct buf window_key = {0};
    buf_printf(&window_key, "%s.context_length", json_get_str(info, "general.architecture").ptr);
    struct server_facts facts = {(uint32_t)answer_count(info, window_key.data),
                                 .lists_abilities = json_count(abilities)};
    for (size_t i = 0; i < json_count(abilities); i++) {
        struct str ability = json_str(json_at(abilities, i));
        facts.takes_tools |= str_is(ability, "tools");
        facts.takes_images |= str_is(ability, "vision");
        facts.thinks |= str_is(ability, "thinking");
    }
    return facts;
}

const struct provider ollama_provider = {
    .path = "/api/chat",
    .key_header = BEARER_HEADER,
    .base_is_root = true,
    .sends_lines = true,
    .put_turn = put_turn,
    .put_request = put_request,
    .read_event = read_event,
    .facts_path = "/api/show",
    .read_facts = read_facts,
};
