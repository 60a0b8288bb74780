#include "engine/provider/answer.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/random.h"

struct answer_part *answer_find_part(struct answer *answer, int64_t index)
{
    for (uint32_t i = answer->parts.count; i-- > 0;) {
        if (answer->parts.items[i].index == index)
            return &answer->parts.items[i];
    }
    return NULL;
}

struct answer_part *answer_add_part(struct answer *answer, int64_t index)
{
    if (answer->parts.count >= ANSWER_MAX_PARTS) {
        answer->overfull = true;
        return NULL;
    }
    struct answer_part *part = VEC_PUSH(&answer->arena, &answer->parts);
    part->index = index;
    return part;
}

void answer_set_error(struct answer *answer, struct json_object *error)
{
    json_release(&answer->error);
    answer->error = json_object_get(error);
}

size_t answer_size(const struct answer *answer)
{
    size_t size =
        answer->text.len + answer->reasoning.len + answer->details.len + answer->replay.len;
    VEC_EACH (part, &answer->parts)
        size += part->id.len + part->name.len + part->body.len + part->replay.len;
    return size;
}

static bool has_call(const struct message *message, struct str id)
{
    VEC_EACH (call, &message->calls) {
        if (str_eq(call->id, id))
            return true;
    }
    return false;
}

struct message answer_to_message(const struct answer *answer, struct arena *arena)
{
    struct message message = {
        .role = ROLE_ASSISTANT,
        .text = arena_copy(arena, buf_str(&answer->text)),
        .replay = arena_copy(arena, buf_str(&answer->replay)),
    };
    VEC_EACH (part, &answer->parts) {
        if (!part->is_call || answer->truncated)
            continue;
        /* Results find their calls by id, and some servers give none, or one for all. */
        bool usable_id = part->id.len && !has_call(&message, part->id);
        struct tool_call call = {
            .id = usable_id ? arena_copy(arena, part->id) : random_hex(arena, 12),
            .name = arena_copy(arena, str_or(part->name, STR("unnamed"))),
            .arguments = arena_copy(arena, str_or(buf_str(&part->body), STR("{}"))),
            .replay = arena_copy(arena, buf_str(&part->replay)),
        };
        *VEC_PUSH(arena, &message.calls) = call;
    }
    return message;
}

void answer_release(struct answer *answer)
{
    VEC_EACH (part, &answer->parts) {
        buf_release(&part->body);
        buf_release(&part->replay);
    }
    buf_release(&answer->text);
    buf_release(&answer->reasoning);
    buf_release(&answer->details);
    buf_release(&answer->replay);
    json_release(&answer->error);
    arena_release(&answer->arena);
    *answer = (struct answer){0};
}
