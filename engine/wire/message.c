#include "engine/wire/message.h"

/* These names are part of the stored format. */
const char *const part_kind_names[] = {"text",    "aside", "reasoning", "call",
                                       "picture", "file",  NULL};
const char *const role_names[] = {"user", "assistant", "tool", "reset", "summary", NULL};
const char *const ending_names[] = {"whole", "cut", "silent", NULL};

RECORD(part, FIELD_ENUM(part, kind, part_kind_names), FIELD(part, text), FIELD(part, id),
       FIELD(part, name), FIELD(part, media_type), FIELD(part, base64), FIELD(part, replay));
/* All that a client can say of a message. */
RECORD(message, FIELD_ENUM(message, role, role_names), FIELD_LIST(message, parts, part),
       FIELD(message, call_id));
RECORD(tool_spec, FIELD(tool_spec, name), FIELD(tool_spec, description),
       FIELD(tool_spec, parameters));

struct message message_of_text(struct arena *arena, enum message_role role, struct str text)
{
    struct message message = {.role = role};
    if (text.len) {
        VEC_RESERVE(arena, &message.parts, 1);
        *VEC_PUSH(arena, &message.parts) = (struct part){PART_TEXT, .text = text};
    }
    return message;
}

void message_add_parts(struct arena *arena, struct message *message, const struct parts *parts)
{
    VEC_EACH (part, parts)
        *VEC_PUSH(arena, &message->parts) = *part;
}

void message_add_note(struct arena *arena, struct message *message, struct str note)
{
    message->note =
        ARENA_CONCAT(arena, message->note, message->note.len ? STR("\n") : STR(""), note);
}

struct str message_text(const struct message *message, struct arena *arena)
{
    struct str text = STR("");
    PARTS_EACH (part, message, PART_TEXT)
        text = text.len ? ARENA_CONCAT(arena, text, STR("\n\n"), part->text) : part->text;
    return text;
}

struct part *message_find(const struct message *message, enum part_kind kind)
{
    PARTS_EACH (part, message, kind)
        return part;
    return NULL;
}

bool message_makes_call(const struct message *message, struct str id)
{
    PARTS_EACH (call, message, PART_CALL) {
        if (str_eq(call->id, id))
            return true;
    }
    return false;
}

size_t parts_bytes(const struct parts *parts)
{
    size_t bytes = 0;
    VEC_EACH (part, parts)
        bytes += sizeof *part + part->text.len + part->id.len + part->name.len + part->base64.len +
                 part->replay.len;
    return bytes;
}
