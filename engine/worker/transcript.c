#include "engine/worker/transcript.h"

#include "stdlib/base/unicode.h"

enum { LONGEST_LEAD_IN = 120 };

const struct message *transcript_asker(const struct messages *turn)
{
    size_t at = turn->count;
    while (at > 0 && turn->items[at - 1].role == ROLE_TOOL)
        at--;
    return at && message_find(&turn->items[at - 1], PART_CALL) ? &turn->items[at - 1] : NULL;
}

/* Among the results that start at first. */
static const struct message *find_result(const struct message *first, const struct message *end,
                                         const struct part *call)
{
    for (; first < end && first->role == ROLE_TOOL; first++) {
        if (str_eq(first->call_id, call->id))
            return first;
    }
    return NULL;
}

bool transcript_has_result(const struct messages *turn, const struct part *call)
{
    return find_result(transcript_asker(turn) + 1, turn->items + turn->count, call);
}

struct message transcript_lost_result(struct arena *arena, const struct part *call)
{
    struct message result = message_of_text(
        arena, ROLE_TOOL, STR("The call was interrupted. It may or may not have taken effect."));
    result.call_id = call->id;
    result.is_error = true;
    return result;
}

struct messages transcript_paired(struct arena *arena, const struct message *messages, size_t count)
{
    const struct message *end = messages + count;
    struct messages paired = {0};
    VEC_RESERVE(arena, &paired, count + 1);
    for (const struct message *message = messages; message < end; message++) {
        if (message->role == ROLE_TOOL)
            continue;
        *VEC_PUSH(arena, &paired) = *message;
        PARTS_EACH (call, message, PART_CALL) {
            const struct message *found = find_result(message + 1, end, call);
            struct message result = found ? *found : transcript_lost_result(arena, call);
            result.turn = message->turn;
            *VEC_PUSH(arena, &paired) = result;
        }
    }
    return paired;
}

/* One short sentence that only announces the call, such as "Let me look." In doubt it is not. */
static bool is_lead_in(struct str text)
{
    for (size_t i = 0; i + 1 < text.len; i++) {
        char c = text.ptr[i];
        if (c == '\n' || (c >= '0' && c <= '9') || (strchr(".!?,;:", c) && text.ptr[i + 1] == ' '))
            return false;
    }
    return text.len <= LONGEST_LEAD_IN &&
           (str_ends_with(text, STR(":")) || str_ends_with(text, STR("...")) ||
            str_ends_with(text, STR("…")) || str_starts_with(text, STR("Let me ")));
}

struct str transcript_reply(struct arena *arena, const struct message *messages, size_t count)
{
    const struct message *last = &messages[count - 1];
    struct str reply = last->ending == ENDING_SILENT ? STR("") : message_text(last, arena);
    AUTO(buf_release) struct buf joined = {0};
    for (const struct message *step = last; step-- > messages && step->role != ROLE_USER;) {
        struct str said =
            step->role == ROLE_ASSISTANT ? unicode_trim(message_text(step, arena)) : STR("");
        if (!said.len || is_lead_in(said) || str_contains(reply, said))
            continue;
        struct buf longer = {0};
        buf_add(&longer, said);
        buf_add(&longer, reply.len ? STR("\n\n") : STR(""));
        buf_add(&longer, reply);
        buf_release(&joined);
        joined = longer;
        reply = buf_str(&joined);
    }
    return joined.len ? arena_copy(arena, reply) : reply;
}
