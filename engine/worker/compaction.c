#include "engine/worker/compaction.h"

#include "engine/worker/window.h"
#include "stdlib/base/unicode.h"

enum {
    RECENT_SHARE = 4,
    SUMMARY_SHARE = 6,
    SUMMARY_MAX_BYTES = 16 * KIB,
    /* Both are generous, so that a summary is seldom too long. */
    BYTES_PER_WORD = 10,
    TOKENS_PER_WORD = 3,
    INSTRUCTION_BYTES = 600,
};

/* The agent's own prompt stays out: it may hold what others in the conversation must not see. */
#define SYSTEM_PROMPT "You summarise conversations."
#define INSTRUCTION                                                                                \
    "Summarise the conversation so far, any earlier summary included, in at most %zu words. Only " \
    "your summary will remain of it. Keep who asked for what, facts, decisions, exact names, "     \
    "numbers and paths, and what is still to do. Write the summary and nothing else."

bool compaction_plan(struct compaction *plan, struct model_request *request,
                     const struct history *history, size_t max_bytes, struct arena *arena)
{
    size_t room = window_room(request, max_bytes);
    /* A short history is crowded out only by this turn, and will fit again after it. */
    if (history->weight <= room / 2 || history->weight + window_turn_bytes(request) <= room)
        return false;

    request->system = STR(SYSTEM_PROMPT);
    size_t fits = window_room(request, max_bytes - size_min(INSTRUCTION_BYTES, max_bytes));
    /* A summary that names no turn to keep would also cover what this turn has stored. */
    bool is_under_way = request->turn.messages[request->turn.count - 1].role == ROLE_TOOL;
    plan->covered = history_oldest(history, room / RECENT_SHARE, fits, is_under_way);
    plan->longest_summary = room / 2;

    size_t words = size_min(room / SUMMARY_SHARE, SUMMARY_MAX_BYTES) / BYTES_PER_WORD;
    words = size_min(words, request->max_tokens / TOKENS_PER_WORD);
    struct message *instruction = ARENA_NEW(arena, struct message);
    *instruction = message_of_text(arena, ROLE_USER, arena_printf(arena, INSTRUCTION, words));
    request->history = plan->covered.encoded;
    request->turn = (struct turn_view){instruction, 1, .current = true};
    request->must_answer = true;
    return plan->covered.encoded.len && words;
}

bool compaction_summary(const struct compaction *plan, const struct answer *answer,
                        struct arena *arena, struct message *summary, struct error *error)
{
    struct message said = answer_to_message(answer, arena);
    struct str text = unicode_trim(message_text(&said, arena));
    if (said.ending == ENDING_CUT)
        return error_set(error, "the summary was cut at the limit on tokens");
    if (!text.len || answer->declines || !message_is_reply(&said))
        return error_set(error, "the model wrote no summary");
    if (text.len > plan->longest_summary)
        return error_set(error, "the summary is too long to make room");
    *summary = message_of_text(arena, ROLE_SUMMARY, text);
    summary->first_kept = arena_copy(arena, plan->covered.next_turn);
    return true;
}
