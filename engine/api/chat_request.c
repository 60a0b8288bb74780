#include "engine/api/chat_request.h"

#include "stdlib/base/unicode.h"

enum { MOST_IMAGES = 8 };

static void add_paragraph(struct buf *out, struct str text)
{
    if (out->len && text.len)
        buf_add(out, STR("\n\n"));
    buf_add(out, text);
}

/* Fetching a URL for a caller would let it aim the gateway at any host. */
static bool read_image(struct json_object *part, struct arena *arena, struct parts *images,
                       struct error *error)
{
    struct str url = json_get_str(json_get(part, "image_url"), "url");
    struct str type;
    struct str data;
    if (!str_consume(&url, STR("data:")) || !str_cut(url, ';', &type, &data) ||
        !str_starts_with(type, STR("image/")) || !str_consume(&data, STR("base64,")))
        return error_set(error, "a picture must come as a data:image/...;base64 URL");
    if (images->count >= MOST_IMAGES)
        return error_set(error, "a message can have at most %d pictures", MOST_IMAGES);
    *VEC_PUSH(arena, images) = part_picture(arena_copy(arena, type), arena_copy(arena, data));
    return true;
}

/* With no images to add to, pictures are passed over. */
static bool read_content(struct json_object *content, struct buf *text, struct arena *arena,
                         struct parts *images, struct error *error)
{
    if (content && !json_object_is_type(content, json_type_string) &&
        !json_object_is_type(content, json_type_array))
        return error_set(error, "content must be a string or a list of parts");
    add_paragraph(text, json_str(content));
    for (size_t i = 0; i < json_count(content); i++) {
        struct json_object *part = json_at(content, i);
        struct str type = json_get_str(part, "type");
        if (str_is(type, "text"))
            add_paragraph(text, json_get_str(part, "text"));
        else if (images && !str_is(type, "image_url"))
            return error_set(error, "a part must be of type text or image_url");
        else if (images && !read_image(part, arena, images, error))
            return false;
    }
    return true;
}

static bool has_role(struct json_object *message, const char *role)
{
    return str_is(json_get_str(message, "role"), role);
}

static bool is_instruction(struct json_object *message)
{
    return has_role(message, "system") || has_role(message, "developer");
}

static bool read_earlier(struct json_object *message, struct arena *arena,
                         struct turn_request *turn, struct error *error)
{
    AUTO(buf_release) struct buf text = {0};
    bool from_agent = has_role(message, "assistant");
    if (!from_agent && !has_role(message, "user"))
        return error_set(error, "role must be system, developer, user or assistant");
    if (!read_content(json_get(message, "content"), &text, arena, NULL, error))
        return false;
    *VEC_PUSH(arena, &turn->opening) = message_of_text(
        arena, from_agent ? ROLE_ASSISTANT : ROLE_USER, arena_copy(arena, buf_str(&text)));
    return true;
}

bool chat_request_read(struct json_object *body, struct arena *arena, struct turn_request *turn,
                       struct error *error)
{
    struct json_object *messages = json_get(body, "messages");
    if (json_count(json_get(body, "tools")))
        return error_set(error, "tools from the client are not supported; an agent has its own");
    size_t first_new = json_count(messages);
    while (first_new > 0 && (has_role(json_at(messages, first_new - 1), "user") ||
                             is_instruction(json_at(messages, first_new - 1))))
        first_new--;

    AUTO(buf_release) struct buf text = {0};
    AUTO(buf_release) struct buf instructions = {0};
    for (size_t i = 0; i < json_count(messages); i++) {
        struct json_object *message = json_at(messages, i);
        struct json_object *content = json_get(message, "content");
        bool read = is_instruction(message)
                        ? read_content(content, &instructions, arena, NULL, error)
                    : i < first_new ? read_earlier(message, arena, turn, error)
                                    : read_content(content, &text, arena, &turn->files, error);
        if (!read)
            return error_wrap(error, "messages[%zu]", i);
    }
    turn->text = arena_copy(arena, buf_str(&text));
    turn->extra_prompt = arena_copy(arena, buf_str(&instructions));
    return unicode_trim(turn->text).len || turn->files.count ||
           error_set(error, "messages must end with a user message that is not empty");
}
