/* Gemini's generateContent. A part's replay data is its thoughtSignature, as a JSON string. */
#include "engine/providers/encode.h"

static void put_media(struct buf *out, const struct model *model, const struct message *message)
{
    VEC_EACH (part, &message->parts) {
        if (!encode_shows(model, part))
            continue;
        json_put_raw(out, NULL, STR("{\"inlineData\":{"));
        json_put_str(out, "mimeType", part->media_type);
        json_put_str(out, "data", part->base64);
        buf_add(out, STR("}}"));
    }
}

static void put_content(struct buf *out, const struct model *model, const struct message *message)
{
    put_media(out, model, message);
    json_open_object(out, NULL);
    encode_text(out, "text", model, message);
    json_close_object(out);
}

static void put_call(struct buf *out, const struct model *model, const struct message *message,
                     const struct part *call)
{
    json_open_object(out, "functionCall");
    if (model->quirks.signs_calls)
        encode_call_id(out, "id", model, message, call->id);
    json_put_str(out, "name", call->name);
    encode_arguments(out, "args", call);
    json_close_object(out);
}

static void put_assistant(struct buf *out, const struct model *model, const struct message *message)
{
    bool is_own = encode_is_own(model, message);
    const struct part *first_call = message_find(message, PART_CALL);
    VEC_EACH (part, &message->parts) {
        struct str signature = is_own ? part->replay : STR("");
        if (part->kind == PART_REASONING && !signature.len)
            continue;
        if (part == first_call && model->quirks.signs_calls)
            signature = str_or(signature, STR("\"" FOREIGN_SIGNATURE "\""));
        json_open_object(out, NULL);
        if (part->kind == PART_CALL)
            put_call(out, model, message, part);
        else
            json_put_str(out, "text", part->text);
        if (part->kind == PART_REASONING)
            json_put_bool(out, "thought", true);
        json_put_raw(out, "thoughtSignature", signature);
        json_close_object(out);
    }
    if (!first_call && !encode_has_words(message))
        put_content(out, model, message);
}

static void put_result(struct buf *out, const struct model *model, const struct turn_view *turn,
                       const struct message *result)
{
    json_put_raw(out, NULL, STR("{\"functionResponse\":{"));
    if (model->quirks.signs_calls)
        encode_call_id(out, "id", model, result, result->call_id);
    json_put_str(out, "name", encode_result_name(turn, result));
    json_open_object(out, "response");
    encode_text(out, result->is_error ? "error" : "output", model, result);
    json_close_object(out);
    if (model->quirks.signs_calls && encode_shows_any(model, result)) {
        json_open_array(out, "parts");
        put_media(out, model, result);
        json_close_array(out);
    }
    buf_add(out, STR("}}"));

    AUTO(arena_release) struct arena arena = {0};
    struct message media;
    if (!model->quirks.signs_calls && encode_result_media(model, turn, result, &arena, &media)) {
        buf_add(out, STR("]},{\"role\":\"user\",\"parts\":["));
        put_content(out, model, &media);
    }
}

static void put_turn(struct buf *out, const struct model *model, const struct turn_view *turn)
{
    for (size_t i = 0; i < turn->count; i++) {
        const struct message *message = &turn->messages[i];
        if (encode_starts_side(turn, message)) {
            json_open_object(out, NULL);
            json_put_str(out, "role", message->role == ROLE_ASSISTANT ? STR("model") : STR("user"));
            json_open_array(out, "parts");
        }
        if (message->role == ROLE_ASSISTANT)
            put_assistant(out, model, message);
        else if (message->role == ROLE_TOOL)
            put_result(out, model, turn, message);
        else
            put_content(out, model, message);
        if (encode_ends_side(turn, message))
            buf_add(out, STR("]}"));
    }
}

/* "parameters" would take only a part of JSON Schema. */
static void put_tools(struct buf *out, const struct model_request *request)
{
    json_put_raw(out, "tools", STR("[{\"functionDeclarations\":["));
    VEC_EACH (tool, &request->tools) {
        json_open_object(out, NULL);
        encode_tool(out, request->model, tool, "parametersJsonSchema");
        json_close_object(out);
    }
    buf_add(out, STR("]}]"));
}

static void put_request(struct buf *out, const struct model_request *request)
{
    json_open_object(out, "generationConfig");
    json_put_int(out, "maxOutputTokens", request->max_tokens);
    json_put_raw(out, NULL, request->model->options);
    json_close_object(out);
    if (request->tools.count)
        put_tools(out, request);
    json_put_raw(out, "systemInstruction", STR("{\"parts\":[{"));
    encode_system(out, "text", request);
    buf_add(out, STR("}]}"));
    json_open_array(out, "contents");
    json_put_raw(out, NULL, request->history);
    put_turn(out, request->model, &request->turn);
    json_close_array(out);
    if (request->tools.count && request->must_answer)
        json_put_raw(out, "toolConfig", STR("{\"functionCallingConfig\":{\"mode\":\"NONE\"}}"));
}

/* Returns the part that a signature on it belongs to. A text's may come alone, at its end. */
static struct answer_part *read_part(struct answer *answer, struct json_object *piece)
{
    struct json_object *call = json_get(piece, "functionCall");
    struct str text = json_get_str(piece, "text");
    if (call)
        return answer_add_call(answer, 0, json_get_str(call, "id"), json_get_str(call, "name"),
                               json_get(call, "args"));
    if (json_get_bool(piece, "thought")) {
        if (!json_get(piece, "thoughtSignature"))
            return NULL;
        struct answer_part *thought = answer_add_part(answer, PART_REASONING, 0);
        buf_add(&thought->text, text);
        return thought;
    }
    answer_add_text(answer, text);
    return answer->open_text;
}

static const struct stop_name stops[] = {
    {"STOP", STOP_DONE},
    {"MAX_TOKENS", STOP_LENGTH},
    {"SAFETY", STOP_FILTER},
    {"RECITATION", STOP_FILTER},
    {"LANGUAGE", STOP_FILTER},
    {"BLOCKLIST", STOP_FILTER},
    {"PROHIBITED_CONTENT", STOP_FILTER},
    {"SPII", STOP_FILTER},
    {"IMAGE_SAFETY", STOP_FILTER},
    {NULL, STOP_BROKEN},
};

static void read_event(struct answer *answer, struct json_object *event)
{
    /* A proxy that drops alt=sse gets all events as one list. */
    for (size_t i = 0; i < json_count(event); i++)
        read_event(answer, json_at(event, i));

    struct json_object *candidate = json_at(json_get(event, "candidates"), 0);
    struct json_object *pieces = json_get(json_get(candidate, "content"), "parts");
    for (size_t i = 0; i < json_count(pieces); i++) {
        struct answer_part *part = read_part(answer, json_at(pieces, i));
        struct str signature = json_get_str(json_at(pieces, i), "thoughtSignature");
        if (part && signature.len && !part->replay.len)
            json_put_str(&part->replay, NULL, signature);
    }
    struct json_object *usage = json_get(event, "usageMetadata");
    if (answer_count(usage, "promptTokenCount"))
        answer->usage = (struct usage){
            .input = answer_count(usage, "promptTokenCount"),
            .cached = answer_count(usage, "cachedContentTokenCount"),
            .output = answer_count(usage, "candidatesTokenCount") +
                      answer_count(usage, "thoughtsTokenCount"),
        };
    answer_stop(answer, json_get_str(json_get(event, "promptFeedback"), "blockReason"),
                &(struct stop_name){NULL, STOP_FILTER});
    answer_stop(answer, json_get_str(candidate, "finishReason"), stops);
    if (json_get(event, "error"))
        answer_set_error(answer, event);
}

const struct provider gemini_provider = {
    .path = "/models/*:streamGenerateContent?alt=sse",
    .key_header = "x-goog-api-key: ",
    .put_turn = put_turn,
    .put_request = put_request,
    .read_event = read_event,
};
