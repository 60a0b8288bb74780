#include "engine/worker/transcript.h"

#include "engine/tools/tool.h"
#include "stdlib/base/unicode.h"

enum { LONGEST_LEAD_IN = 120, LONGEST_REMARK = 300 };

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

bool transcript_disown_reasoning(const struct messages *messages)
{
    bool had_any = false;
    VEC_EACH (message, messages) {
        had_any |= message->model.len > 0;
        message->model = STR("");
    }
    return had_any;
}

/* Moves the messages of a turn to the end, in their order. */
static void move_to_end(struct arena *arena, struct messages *all, struct str turn)
{
    struct messages moved = {0};
    uint32_t kept = 0;
    VEC_EACH (message, all) {
        if (message->role != ROLE_SUMMARY && str_eq(message->turn, turn))
            *VEC_PUSH(arena, &moved) = *message;
        else
            all->items[kept++] = *message;
    }
    VEC_EACH (message, &moved)
        all->items[kept++] = *message;
}

struct messages transcript_rejoined(struct arena *arena, const struct messages *stored)
{
    struct messages all = {0};
    VEC_RESERVE(arena, &all, stored->count + 1);
    VEC_EACH (message, stored) {
        bool is_step = message->role == ROLE_ASSISTANT || message->role == ROLE_TOOL;
        if (is_step && all.count && !str_eq(message->turn, message[-1].turn))
            move_to_end(arena, &all, message->turn);
        *VEC_PUSH(arena, &all) = *message;
    }
    return all;
}

struct messages transcript_up_to(const struct messages *session, struct str name)
{
    struct message *items = session->items;
    uint32_t end = session->count;
    while (end > 0 && !str_eq(items[end - 1].turn, name) && !str_eq(items[end - 1].call_id, name))
        end--;
    if (!end)
        return (struct messages){0};
    while (end < session->count && str_eq(items[end].turn, items[end - 1].turn))
        end++;
    uint32_t start = end - 1;
    while (start > 0 && items[start].role != ROLE_RESET)
        start--;
    return (struct messages){items + start, end - start, 0};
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
            str_ends_with(text, STR("…")) || str_starts_with(text, STR("Let me ")) ||
            str_starts_with(text, STR("I'll ")));
}

/* Whether its calls only write something down, and so cannot be what an answer waits for. */
static bool only_records(const struct message *step, bool in_any_file)
{
    PARTS_EACH (call, step, PART_CALL) {
        const struct tool *tool = tool_find_built_in(call->name);
        enum tool_records records = tool ? tool->records : TOOL_RECORDS_NOTHING;
        bool counts = in_any_file || str_contains(call->text, STR("MEMORY.md\"")) ||
                      str_contains(call->text, STR("\"memory/"));
        if (records != TOOL_RECORDS_NOTE && !(records == TOOL_RECORDS_FILE && counts))
            return false;
    }
    return true;
}

/* Models often answer, make a call, and end with "Done." More often they only say what they do. */
static bool is_answer(const struct message *step, struct str said, struct str ending,
                      bool is_latest)
{
    if (is_lead_in(said) || str_contains(ending, said))
        return false;
    return only_records(step, is_latest) || said.len > size_max(ending.len, LONGEST_REMARK) ||
           (is_latest && said.len > 2 * ending.len);
}

struct str transcript_reply(struct arena *arena, const struct message *messages, size_t count)
{
    const struct message *last = &messages[count - 1];
    const struct str ending = last->ending == ENDING_SILENT ? STR("") : message_text(last, arena);
    struct strs answers = {0};
    bool is_latest = true;
    for (const struct message *step = last; step > messages && step[-1].role != ROLE_USER;) {
        step--;
        struct str said =
            step->role == ROLE_ASSISTANT ? unicode_trim(message_text(step, arena)) : STR("");
        if (said.len && is_answer(step, said, ending, is_latest) && !strs_contain(&answers, said))
            strs_push(arena, &answers, said);
        is_latest &= !said.len;
    }
    if (!answers.count)
        return ending;
    struct strs in_order = {0};
    while (answers.count)
        strs_push(arena, &in_order, answers.items[--answers.count]);
    if (ending.len)
        strs_push(arena, &in_order, ending);
    return strs_join(arena, &in_order, STR("\n\n"));
}
