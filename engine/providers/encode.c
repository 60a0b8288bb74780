#include "engine/providers/encode.h"

#include "engine/providers/schema.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

enum { LONGEST_CALL_ID = 40, SHORT_CALL_ID = 9 };

static bool is_words(const struct part *part)
{
    return (part->kind == PART_TEXT || part->kind == PART_ASIDE) && unicode_trim(part->text).len;
}

bool encode_has_words(const struct message *message)
{
    VEC_EACH (part, &message->parts) {
        if (is_words(part))
            return true;
    }
    return false;
}

static void add_enclosed(struct buf *out, const char *before, struct str text, const char *after)
{
    if (!text.len)
        return;
    buf_add(out, str_from(before));
    json_add_escaped(out, text);
    buf_add(out, str_from(after));
}

void encode_add_text(struct buf *out, const struct model *model, const struct message *message)
{
    bool is_user = message->role == ROLE_USER;
    add_enclosed(out, "[", message->stamp, "] ");
    add_enclosed(out, "[", is_user ? message->note : STR(""), "]\\n\\n");
    add_enclosed(out, "", message->speaker, ": ");
    size_t start = out->len;
    VEC_EACH (part, &message->parts) {
        const char *gap = out->len > start ? "\\n\\n" : "";
        if (is_words(part))
            add_enclosed(out, gap, part->text, "");
        else if (part->kind == PART_PICTURE && !encode_shows(model, part))
            add_enclosed(out, gap, STR("[A picture was attached, and is not shown here.]"), "");
        else if (part->kind == PART_FILE && !encode_shows(model, part))
            add_enclosed(out, gap, STR("[A PDF was attached, and is not shown here.]"), "");
    }
    if (out->len == start)
        buf_add(out, STR(NO_TEXT));
    add_enclosed(out, "\\n\\n[", is_user ? STR("") : message->note, "]");
}

void encode_text(struct buf *out, const char *key, const struct model *model,
                 const struct message *message)
{
    json_put_raw(out, key, STR("\""));
    encode_add_text(out, model, message);
    buf_add_char(out, '"');
}

bool encode_shows(const struct model *model, const struct part *part)
{
    return part->base64.len && !model->quirks.string_content &&
           (part->kind == PART_PICTURE ? model->takes_images : model->takes_pdf);
}

bool encode_shows_any(const struct model *model, const struct message *message)
{
    VEC_EACH (part, &message->parts) {
        if (encode_shows(model, part))
            return true;
    }
    return false;
}

void encode_data_url(struct buf *out, const char *key, const struct part *part)
{
    json_put_raw(out, key, STR("\"data:"));
    json_add_escaped(out, part->media_type);
    add_enclosed(out, ";base64,", part->base64, "");
    buf_add_char(out, '"');
}

static bool is_last(const struct turn_view *turn, const struct message *message)
{
    return message + 1 == turn->messages + turn->count;
}

static const struct message *first_result(const struct turn_view *turn,
                                          const struct message *result)
{
    while (result > turn->messages && result[-1].role == ROLE_TOOL)
        result--;
    return result;
}

bool encode_result_media(const struct model *model, const struct turn_view *turn,
                         const struct message *result, struct arena *arena, struct message *shown)
{
    if (!is_last(turn, result) && result[1].role == ROLE_TOOL)
        return false;
    struct parts media = {0};
    for (const struct message *each = first_result(turn, result); each <= result; each++) {
        VEC_EACH (part, &each->parts) {
            if (encode_shows(model, part))
                *VEC_PUSH(arena, &media) = *part;
        }
    }
    if (!media.count)
        return false;
    *shown = message_of_text(arena, ROLE_USER, STR("[From the tool call above.]"));
    message_add_parts(arena, shown, &media);
    return true;
}

bool encode_is_own(const struct model *model, const struct message *message)
{
    struct str writer = message->model;
    return str_consume(&writer, model->provider) && str_consume(&writer, STR("/")) &&
           str_eq(writer, model->id) && str_is(message->format, model_api_names[model->api]);
}

static bool is_portable_id(struct str id)
{
    for (size_t i = 0; i < id.len; i++) {
        if (!isalnum((unsigned char)id.ptr[i]) && id.ptr[i] != '_' && id.ptr[i] != '-')
            return false;
    }
    return id.len > 0 && id.len <= LONGEST_CALL_ID;
}

void encode_call_id(struct buf *out, const char *key, const struct model *model,
                    const struct message *message, struct str id)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    char made[SHORT_CALL_ID];
    if (model->quirks.short_call_ids || !is_portable_id(id)) {
        uint64_t hash = hash_str(id, hash_str(message->turn, 0));
        for (size_t i = 0; i < sizeof made; i++, hash /= sizeof digits - 1)
            made[i] = digits[hash % (sizeof digits - 1)];
        id = (struct str){made, sizeof made};
    }
    json_put_str(out, key, id);
}

static void put_arguments(struct buf *out, const char *key, const struct part *call,
                          void (*put)(struct buf *out, const char *key, struct str json))
{
    struct error ignored;
    AUTO(json_release) struct json_object *parsed = json_parse_object(call->text, &ignored);
    put(out, key, str_or(json_text(parsed), STR("{}")));
}

void encode_arguments(struct buf *out, const char *key, const struct part *call)
{
    put_arguments(out, key, call, json_put_raw);
}

void encode_quoted_arguments(struct buf *out, const char *key, const struct part *call)
{
    put_arguments(out, key, call, json_put_str);
}

struct str encode_result_name(const struct turn_view *turn, const struct message *result)
{
    const struct message *first = first_result(turn, result);
    if (first > turn->messages) {
        PARTS_EACH (call, first - 1, PART_CALL) {
            if (str_eq(call->id, result->call_id))
                return call->name;
        }
    }
    return STR("unnamed");
}

static bool same_side(const struct message *a, const struct message *b)
{
    return (a->role == ROLE_ASSISTANT) == (b->role == ROLE_ASSISTANT);
}

bool encode_starts_side(const struct turn_view *turn, const struct message *message)
{
    return message == turn->messages || !same_side(message - 1, message);
}

bool encode_ends_side(const struct turn_view *turn, const struct message *message)
{
    return is_last(turn, message) || !same_side(message, message + 1);
}

void encode_model(struct buf *out, const struct model *model)
{
    json_put_str(out, "model", model->id);
    json_put_bool(out, "stream", true);
}

void encode_tool(struct buf *out, const struct model *model, const struct tool_spec *tool,
                 const char *schema_key)
{
    json_put_str(out, "name", tool->name);
    json_put_str(out, "description", tool->description);
    schema_put(out, schema_key, &model->quirks, tool->parameters);
}

void encode_function_tools(struct buf *out, const struct model_request *request)
{
    json_open_array(out, "tools");
    VEC_EACH (tool, &request->tools) {
        json_put_raw(out, NULL, STR("{\"type\":\"function\",\"function\":{"));
        encode_tool(out, request->model, tool, "parameters");
        buf_add(out, STR("}}"));
    }
    json_close_array(out);
}

void encode_system(struct buf *out, const char *key, const struct model_request *request)
{
    json_put_raw(out, key, STR("\""));
    buf_add(out, request->system);
    buf_add_char(out, '"');
}
