/* The names in this file are part of the stored format. */
#include "engine/store/message_line.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

static void put_unless_empty(struct buf *out, const char *key, struct str value)
{
    if (value.len)
        json_put_str(out, key, value);
}

/* A text part that is the message's whole text does not repeat it. */
static void put_part(struct buf *out, const struct part *part, struct str whole_text)
{
    json_open_object(out, NULL);
    json_put_str(out, "type", str_from(part_kind_names[part->kind]));
    put_unless_empty(out, "id", part->id);
    put_unless_empty(out, "name", part->name);
    if (part->kind != PART_TEXT || part->text.len != whole_text.len)
        put_unless_empty(out, "text", part->text);
    put_unless_empty(out, "mediaType", part->media_type);
    put_unless_empty(out, "base64", part->base64);
    put_unless_empty(out, "replay", part->replay);
    json_close_object(out);
}

static bool is_only_text(const struct parts *parts)
{
    const struct part *first = parts->items;
    return !parts->count || (parts->count == 1 && first->kind == PART_TEXT && !first->name.len &&
                             !first->replay.len);
}

void message_put_line(struct buf *out, const struct message *message)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str text = message_text(message, &arena);
    json_open_object(out, NULL);
    json_put_str(out, "turn", message->turn);
    json_put_int(out, "createdMs", (int64_t)message->created_ms);
    json_put_str(out, "role", str_from(role_names[message->role]));
    put_unless_empty(out, "text", text);
    put_unless_empty(out, "firstKept", message->first_kept);
    put_unless_empty(out, "stamp", message->stamp);
    put_unless_empty(out, "speaker", message->speaker);
    put_unless_empty(out, "callId", message->call_id);
    if (message->is_error)
        json_put_bool(out, "isError", true);
    if (message->ending != ENDING_WHOLE)
        json_put_str(out, "ending", str_from(ending_names[message->ending]));
    put_unless_empty(out, "model", message->model);
    put_unless_empty(out, "format", message->format);
    if (!is_only_text(&message->parts)) {
        json_open_array(out, "parts");
        VEC_EACH (part, &message->parts)
            put_part(out, part, text);
        json_close_array(out);
    }
    json_close_object(out);
}

static struct str copy_member(struct arena *arena, struct json_object *object, const char *key)
{
    struct str value = json_get_str(object, key);
    return value.len ? arena_copy(arena, value) : STR("");
}

static void read_part(struct message *message, enum part_kind kind, struct json_object *item,
                      struct arena *arena)
{
    *VEC_PUSH(arena, &message->parts) = (struct part){
        .kind = kind,
        .text = str_or(copy_member(arena, item, "text"), copy_member(arena, item, "arguments")),
        .id = copy_member(arena, item, "id"),
        .name = copy_member(arena, item, "name"),
        .media_type = copy_member(arena, item, "mediaType"),
        .base64 = copy_member(arena, item, "base64"),
        .replay = copy_member(arena, item, "replay"),
    };
}

static bool read_parts(struct message *message, struct json_object *line, struct arena *arena,
                       struct error *error)
{
    struct json_object *items = json_get(line, "parts");
    struct str whole_text = json_get_str(line, "text");
    for (size_t i = 0; i < json_count(items); i++) {
        struct json_object *item = json_at(items, i);
        int kind = record_enum_value(part_kind_names, json_get_str(item, "type"));
        if (kind < 0)
            return error_set(error, "a part of the message has no known type");
        if (kind != PART_TEXT || json_get_str(item, "text").len) {
            read_part(message, (enum part_kind)kind, item, arena);
        } else if (whole_text.len) {
            read_part(message, PART_TEXT, item, arena);
            message->parts.items[message->parts.count - 1].text = arena_copy(arena, whole_text);
            whole_text = STR("");
        }
    }
    return true;
}

/* It was either Anthropic's blocks, or members of a chat completion's message. */
static void read_first_reasoning(struct message *message, struct str replay, struct arena *arena)
{
    bool is_blocks = str_starts_with(replay, STR("{"));
    if (message->model.len && !message->format.len)
        message->format = is_blocks ? STR("anthropic-messages") : STR("openai-completions");
    if (!replay.len)
        return;
    struct part *part = VEC_PUSH(arena, &message->parts);
    *part = (struct part){PART_REASONING, .replay = replay};
    if (is_blocks)
        return;
    struct error ignored;
    AUTO(json_release)
    struct json_object *members =
        json_parse(ARENA_CONCAT(arena, STR("{"), replay, STR("}")), &ignored);
    part->name = STR("reasoning_content");
    part->text = copy_member(arena, members, "reasoning_content");
    part->replay = arena_copy(arena, json_text(json_get(members, "reasoning_details")));
}

/* Of a message that is only text, or one of version 1. */
static void read_without_parts(struct message *message, struct json_object *line,
                               struct arena *arena)
{
    read_first_reasoning(message, copy_member(arena, line, "replay"), arena);
    struct str text = copy_member(arena, line, "text");
    if (text.len) {
        VEC_RESERVE(arena, &message->parts, 1);
        *VEC_PUSH(arena, &message->parts) = (struct part){PART_TEXT, .text = text};
    }
    struct json_object *images = json_get(line, "images");
    for (size_t i = 0; i < json_count(images); i++)
        read_part(message, PART_PICTURE, json_at(images, i), arena);
    struct json_object *calls = json_get(line, "calls");
    for (size_t i = 0; i < json_count(calls); i++)
        read_part(message, PART_CALL, json_at(calls, i), arena);
}

bool message_read_line(struct message *message, struct str line, struct arena *arena,
                       struct error *error)
{
    AUTO(json_release) struct json_object *object = json_parse_object(line, error);
    if (!object)
        return false;
    int role = record_enum_value(role_names, json_get_str(object, "role"));
    int ending = record_enum_value(ending_names, json_get_str(object, "ending"));
    if (role < 0)
        return error_set(error, "the message has no known role");
    *message = (struct message){.role = (enum message_role)role,
                                .turn = copy_member(arena, object, "turn"),
                                .created_ms = (uint64_t)json_get_int(object, "createdMs", 0),
                                .stamp = copy_member(arena, object, "stamp"),
                                .speaker = copy_member(arena, object, "speaker"),
                                .model = copy_member(arena, object, "model"),
                                .format = copy_member(arena, object, "format"),
                                .ending = ending < 0 ? ENDING_WHOLE : (enum message_ending)ending,
                                .call_id = copy_member(arena, object, "callId"),
                                .is_error = json_get_bool(object, "isError"),
                                .first_kept = copy_member(arena, object, "firstKept")};
    if (json_get(object, "parts"))
        return read_parts(message, object, arena, error);
    read_without_parts(message, object, arena);
    return true;
}
