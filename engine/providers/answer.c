#include "engine/providers/answer.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/random.h"

enum { CALL_ID_BYTES = 12 };

struct answer_part *answer_find_part(const struct answer *answer, int64_t index)
{
    for (uint32_t i = answer->parts.count; i-- > 0;) {
        if (answer->parts.items[i]->index == index)
            return answer->parts.items[i];
    }
    return NULL;
}

struct answer_part *answer_last_part(const struct answer *answer, enum part_kind kind)
{
    for (uint32_t i = answer->parts.count; i-- > 0;) {
        if (answer->parts.items[i]->kind == kind)
            return answer->parts.items[i];
    }
    return NULL;
}

static void close_text(struct answer *answer)
{
    if (answer->open_text)
        buf_add(&answer->open_text->text,
                text_filter_end_part(&answer->filter, answer->stop == STOP_LENGTH));
    answer->open_text = NULL;
}

struct answer_part *answer_add_part(struct answer *answer, enum part_kind kind, int64_t index)
{
    answer->calls += kind == PART_CALL;
    answer->has_begun_call |= kind == PART_CALL;
    answer->overfull |= answer->parts.count >= ANSWER_MAX_PARTS || answer->calls > ANSWER_MAX_CALLS;
    if (answer->overfull)
        return answer->parts.items[answer->parts.count - 1];
    struct answer_part *part = ARENA_NEW(&answer->arena, struct answer_part);
    *part = (struct answer_part){kind, .index = index};
    *VEC_PUSH(&answer->arena, &answer->parts) = part;
    if (kind == PART_TEXT) {
        close_text(answer);
        answer->open_text = part;
    }
    return part;
}

void answer_add_arguments(struct answer_part *call, struct json_object *arguments)
{
    bool is_text = json_object_is_type(arguments, json_type_string);
    struct str more = is_text ? json_str(arguments) : json_text(arguments);
    /* An empty object may open a call whose arguments follow. */
    if (more.len && str_is(buf_str(&call->text), "{}"))
        buf_truncate(&call->text, 0);
    buf_add(&call->text, more);
}

struct answer_part *answer_add_call(struct answer *answer, int64_t index, struct str id,
                                    struct str name, struct json_object *arguments)
{
    struct answer_part *call = answer_add_part(answer, PART_CALL, index);
    call->id = arena_copy(&answer->arena, id);
    call->name = arena_copy(&answer->arena, name);
    answer_add_arguments(call, arguments);
    return call;
}

void answer_add_text(struct answer *answer, struct str text)
{
    if (text.len && !answer->open_text)
        answer_add_part(answer, PART_TEXT, INT64_MIN);
    if (text.len)
        text_filter_feed(&answer->filter, text);
}

void answer_add_reasoning(struct answer *answer, const char *name, struct str text)
{
    if (!text.len)
        return;
    struct answer_part *part = answer_last_part(answer, PART_REASONING);
    if (!part)
        part = answer_add_part(answer, PART_REASONING, INT64_MIN);
    part->name = str_or(part->name, str_from(name));
    buf_add(&part->text, text);
}

void answer_stop(struct answer *answer, struct str reason, const struct stop_name *names)
{
    if (!reason.len || answer->stop > STOP_DONE)
        return;
    while (names->name && !str_eq_ascii_nocase(reason, str_from(names->name)))
        names++;
    answer->stop = names->stop;
    answer->stop_reason = arena_copy(&answer->arena, reason);
}

void answer_close(struct answer *answer)
{
    answer->closed = true;
    if (answer->stop == STOP_NOT_YET)
        answer->stop = STOP_DONE;
}

uint64_t answer_count(struct json_object *object, const char *key)
{
    int64_t count = json_get_int(object, key, 0);
    return count > 0 && count <= INT32_MAX ? (uint64_t)count : 0;
}

void answer_set_error(struct answer *answer, struct json_object *error)
{
    json_release(&answer->error);
    answer->error = json_object_get(error);
}

size_t answer_size(const struct answer *answer)
{
    size_t size = answer->filter.fed + answer->other_bytes;
    VEC_EACH (each, &answer->parts) {
        const struct answer_part *part = *each;
        size += part->id.len + part->name.len + part->replay.len +
                (part->kind == PART_TEXT ? 0 : part->text.len);
    }
    return size;
}

void answer_complete(struct answer *answer)
{
    close_text(answer);
}

static struct part copy_part(const struct answer_part *from, const struct message *message,
                             struct arena *arena)
{
    struct part part = {from->kind, .text = arena_copy(arena, buf_str(&from->text)),
                        .name = arena_copy(arena, from->name),
                        .replay = arena_copy(arena, buf_str(&from->replay))};
    if (part.kind == PART_CALL) {
        /* Results find their calls by id, and some servers give none, or one for all. */
        bool is_usable = from->id.len && !message_makes_call(message, from->id);
        part.id = is_usable ? arena_copy(arena, from->id) : random_hex(arena, CALL_ID_BYTES);
        part.name = str_or(part.name, STR("unnamed"));
        part.text = str_or(part.text, STR("{}"));
    }
    return part;
}

struct message answer_to_message(const struct answer *answer, struct arena *arena)
{
    bool is_cut = answer->stop == STOP_LENGTH;
    struct message message = {ROLE_ASSISTANT, .ending = is_cut ? ENDING_CUT : ENDING_WHOLE};
    const struct text_filter *filter = &answer->filter;
    VEC_RESERVE(arena, &message.parts, answer->parts.count + (filter->thought.len > 0));
    if (filter->thought.len)
        *VEC_PUSH(arena, &message.parts) =
            (struct part){PART_REASONING, .text = arena_copy(arena, buf_str(&filter->thought)),
                          .name = str_from(filter->thought_tag)};
    VEC_EACH (each, &answer->parts) {
        const struct answer_part *from = *each;
        bool is_kept = from->kind == PART_CALL
                           ? !is_cut
                           : from->text.len || (from->kind == PART_REASONING && from->replay.len);
        if (is_kept) {
            struct part part = copy_part(from, &message, arena);
            *VEC_PUSH(arena, &message.parts) = part;
        }
    }
    return message;
}

void answer_release(struct answer *answer)
{
    VEC_EACH (part, &answer->parts) {
        buf_release(&(*part)->text);
        buf_release(&(*part)->replay);
    }
    text_filter_release(&answer->filter);
    json_release(&answer->notes);
    json_release(&answer->error);
    arena_release(&answer->arena);
    *answer = (struct answer){0};
}
