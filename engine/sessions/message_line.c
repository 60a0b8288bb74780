/* The names in this file are part of the stored format. */
#include "engine/sessions/message_line.h"

#include "engine/text/crypto.h"
#include "engine/wire/reasoning_details.h"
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
    if (!part->base64.len && part->blob.sha256.len) {
        json_put_str(out, "sha256", part->blob.sha256);
        json_put_int(out, "bytes", (int64_t)part->blob.size);
    }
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

struct reading {
    struct message *message;
    struct json_object *line;
    struct arena *arena;
    struct arena *for_base64;
};

static struct part *add_part(const struct reading *reading, struct part part)
{
    struct part *added = VEC_PUSH(reading->arena, &reading->message->parts);
    *added = part;
    return added;
}

/* The name becomes that of a file, so any other counts as none. */
static struct blob_name read_blob_name(struct json_object *item, struct arena *arena)
{
    struct str sha256 = json_get_str(item, "sha256");
    if (!sha256_is_hex(sha256))
        return (struct blob_name){0};
    return (struct blob_name){arena_copy(arena, sha256), (uint64_t)json_get_int(item, "bytes", 0)};
}

static struct part *read_part(const struct reading *reading, enum part_kind kind,
                              struct json_object *item)
{
    struct arena *arena = reading->arena;
    struct part part = {
        .kind = kind,
        .text = copy_member(arena, item, "text"),
        .id = copy_member(arena, item, "id"),
        .name = copy_member(arena, item, "name"),
        .replay = copy_member(arena, item, "replay"),
    };
    if (part_is_media(&part)) {
        part.media_type = copy_member(arena, item, "mediaType");
        part.base64 = copy_member(reading->for_base64, item, "base64");
        part.blob = read_blob_name(item, arena);
    }
    return add_part(reading, part);
}

static bool read_parts(const struct reading *reading, struct error *error)
{
    struct json_object *items = json_get(reading->line, "parts");
    struct str whole_text = json_get_str(reading->line, "text");
    for (size_t i = 0; i < json_count(items); i++) {
        struct json_object *item = json_at(items, i);
        int kind = record_enum_value(part_kind_names, json_get_str(item, "type"));
        if (kind < 0)
            return error_set(error, "a part of the message has no known type");
        if (kind != PART_TEXT || json_get_str(item, "text").len) {
            read_part(reading, (enum part_kind)kind, item);
        } else if (whole_text.len) {
            read_part(reading, PART_TEXT, item)->text = arena_copy(reading->arena, whole_text);
            whole_text = STR("");
        }
    }
    return true;
}

/* Version 1 spoke these two APIs, and did not note which. Only replay data tells, and needs it. */
#define MESSAGES_FORMAT "anthropic-messages"
#define CHAT_FORMAT "openai-completions"

/* Its "replay" is a list of Anthropic's blocks, or members of a chat completion's message, without
 * the brackets. NULL if it is damaged, which no provider would take. */
static struct json_object *parse_enclosed(const char *open, struct str replay, const char *close)
{
    struct error ignored;
    AUTO(arena_release) struct arena arena = {0};
    return json_parse(ARENA_CONCAT(&arena, str_from(open), replay, str_from(close)), &ignored);
}

static void read_v1_thinking(const struct reading *reading, struct str replay)
{
    AUTO(json_release) struct json_object *blocks = parse_enclosed("[", replay, "]");
    for (size_t i = 0; i < json_count(blocks); i++) {
        struct str block = arena_copy(reading->arena, json_text(json_at(blocks, i)));
        add_part(reading, (struct part){PART_REASONING, .replay = block});
    }
    reading->message->format = STR(MESSAGES_FORMAT);
}

/* The details were stored as they were streamed, with a signature apart from its words. */
static void read_v1_reasoning(const struct reading *reading, struct str replay)
{
    AUTO(json_release) struct json_object *members = parse_enclosed("{", replay, "}");
    AUTO(json_release)
    struct json_object *details = reasoning_details_join(json_get(members, "reasoning_details"));
    struct part part = {PART_REASONING, copy_member(reading->arena, members, "reasoning_content"),
                        .name = STR("reasoning_content")};
    if (json_count(details))
        part.replay = arena_copy(reading->arena, json_text(details));
    if (part.text.len || part.replay.len)
        add_part(reading, part);
    reading->message->format = STR(CHAT_FORMAT);
}

static void read_v1_call(const struct reading *reading, struct json_object *item)
{
    struct part *call = read_part(reading, PART_CALL, item);
    call->text = copy_member(reading->arena, item, "arguments");
    if (call->replay.len)
        reading->message->format = STR(CHAT_FORMAT);
}

/* Of a message that is only text, or one of version 1. */
static void read_without_parts(const struct reading *reading)
{
    struct str replay = json_get_str(reading->line, "replay");
    if (replay.len)
        (str_starts_with(replay, STR("{")) ? read_v1_thinking : read_v1_reasoning)(reading, replay);
    struct str text = copy_member(reading->arena, reading->line, "text");
    if (text.len) {
        VEC_RESERVE(reading->arena, &reading->message->parts, 1);
        add_part(reading, (struct part){PART_TEXT, .text = text});
    }
    struct json_object *images = json_get(reading->line, "images");
    for (size_t i = 0; i < json_count(images); i++)
        read_part(reading, PART_PICTURE, json_at(images, i));
    struct json_object *calls = json_get(reading->line, "calls");
    for (size_t i = 0; i < json_count(calls); i++)
        read_v1_call(reading, json_at(calls, i));
}

bool message_read_line_apart(struct message *message, struct str line, struct arena *arena,
                             struct arena *for_base64, struct error *error)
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
    const struct reading reading = {message, object, arena, for_base64};
    if (json_get(object, "parts"))
        return read_parts(&reading, error);
    read_without_parts(&reading);
    return true;
}

bool message_read_line(struct message *message, struct str line, struct arena *arena,
                       struct error *error)
{
    return message_read_line_apart(message, line, arena, arena, error);
}
