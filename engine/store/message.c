#include "engine/store/message.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

const char *const role_names[] = {"user", "assistant", "tool", "reset", "summary", NULL};

static void put_unless_empty(struct buf *out, const char *key, struct str value)
{
    if (value.len)
        json_put_str(out, key, value);
}

static void put_images(struct buf *out, const struct message *message)
{
    json_open_array(out, "images");
    VEC_EACH (image, &message->images) {
        json_open_object(out, NULL);
        json_put_str(out, "mediaType", image->media_type);
        json_put_str(out, "base64", image->base64);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_calls(struct buf *out, const struct message *message)
{
    json_open_array(out, "calls");
    VEC_EACH (call, &message->calls) {
        json_open_object(out, NULL);
        json_put_str(out, "id", call->id);
        json_put_str(out, "name", call->name);
        json_put_str(out, "arguments", call->arguments);
        put_unless_empty(out, "replay", call->replay);
        json_close_object(out);
    }
    json_close_array(out);
}

void message_put_line(struct buf *out, const struct message *message)
{
    json_open_object(out, NULL);
    json_put_str(out, "turn", message->turn);
    json_put_int(out, "createdMs", message->created_ms);
    json_put_str(out, "role", str_from(role_names[message->role]));
    put_unless_empty(out, "text", message->text);
    put_unless_empty(out, "firstKept", message->first_kept);
    put_unless_empty(out, "speaker", message->speaker);
    if (message->images.count)
        put_images(out, message);
    if (message->calls.count)
        put_calls(out, message);
    put_unless_empty(out, "callId", message->call_id);
    if (message->is_error)
        json_put_bool(out, "isError", true);
    put_unless_empty(out, "replay", message->replay);
    put_unless_empty(out, "model", message->model);
    json_close_object(out);
}

static struct str copy_member(struct arena *arena, struct json_object *object, const char *key)
{
    struct str value = json_get_str(object, key);
    return value.len ? arena_copy(arena, value) : STR("");
}

static void read_details(struct message *message, struct json_object *details, struct arena *arena)
{
    struct json_object *images = json_get(details, "images");
    for (size_t i = 0; i < json_count(images); i++) {
        struct image *image = VEC_PUSH(arena, &message->images);
        image->media_type = copy_member(arena, json_at(images, i), "mediaType");
        image->base64 = copy_member(arena, json_at(images, i), "base64");
    }
    struct json_object *calls = json_get(details, "calls");
    for (size_t i = 0; i < json_count(calls); i++) {
        struct tool_call *call = VEC_PUSH(arena, &message->calls);
        call->id = copy_member(arena, json_at(calls, i), "id");
        call->name = copy_member(arena, json_at(calls, i), "name");
        call->arguments = copy_member(arena, json_at(calls, i), "arguments");
        call->replay = copy_member(arena, json_at(calls, i), "replay");
    }
    message->speaker = copy_member(arena, details, "speaker");
    message->call_id = copy_member(arena, details, "callId");
    message->is_error = json_get_bool(details, "isError");
    message->replay = copy_member(arena, details, "replay");
    message->model = copy_member(arena, details, "model");
}

bool message_read_line(struct message *message, struct str line, struct arena *arena,
                       struct error *error)
{
    AUTO(json_release) struct json_object *object = json_parse_object(line, error);
    if (!object)
        return false;
    int role = record_enum_value(role_names, json_get_str(object, "role"));
    if (role < 0)
        return error_set(error, "the message has no known role");
    *message = (struct message){.role = (enum role)role,
                                .turn = copy_member(arena, object, "turn"),
                                .created_ms = json_get_int(object, "createdMs", 0),
                                .text = copy_member(arena, object, "text"),
                                .first_kept = copy_member(arena, object, "firstKept")};
    read_details(message, object, arena);
    return true;
}
