#include "engine/store/message.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

const char *const role_names[] = {"user", "assistant", "tool", "reset", NULL};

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

void message_put_details(struct buf *out, const struct message *message)
{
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
}

static struct str copy_member(struct arena *arena, struct json_object *object, const char *key)
{
    struct str value = json_get_str(object, key);
    return value.len ? arena_copy(arena, value) : STR("");
}

void message_read_details(struct message *message, struct json_object *details, struct arena *arena)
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
