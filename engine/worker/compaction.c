#include "engine/worker/compaction.h"

#include "engine/worker/window.h"
#include "stdlib/base/unicode.h"

enum {
    RECENT_SHARE = 4,
    SUMMARY_SHARE = 6,
    SUMMARY_MAX_BYTES = 16 * KIB,
    BYTES_PER_WORD = 10, /* generous, so that a summary is seldom cut */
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
    size_t bytes = history_encoded(history).len;
    size_t room = window_room(request, max_bytes);
    /* A short history is crowded out only by this turn, and will fit again after it. */
    if (bytes <= room / 2 || bytes + window_turn_bytes(&request->turn) <= room)
        return false;

    request->system = STR(SYSTEM_PROMPT);
    size_t fits = window_room(request, max_bytes - size_min(INSTRUCTION_BYTES, max_bytes));
    /* A summary that names no turn to keep would also cover what this turn has stored. */
    bool is_under_way = request->turn.messages[request->turn.count - 1].role == ROLE_TOOL;
    plan->covered = history_oldest(history, room / RECENT_SHARE, fits, is_under_way);
    plan->summary_bytes = size_min(room / SUMMARY_SHARE, SUMMARY_MAX_BYTES);

    struct message *instruction = ARENA_NEW(arena, struct message);
    instruction->role = ROLE_USER;
    instruction->text = arena_printf(arena, INSTRUCTION, plan->summary_bytes / BYTES_PER_WORD);
    request->history = plan->covered.encoded;
    request->turn = (struct turn_view){instruction, 1, .current = true};
    request->must_answer = true;
    request->max_tokens = window_answer_tokens(request->model);
    return plan->covered.encoded.len && plan->summary_bytes;
}

struct message compaction_summary(const struct compaction *plan, const struct answer *answer,
                                  struct arena *arena)
{
    struct message said = answer_to_message(answer, arena);
    struct str text = said.calls.count ? STR("") : unicode_trim(said.text);
    return (struct message){.role = ROLE_SUMMARY,
                            .text = utf8_first_bytes(text, plan->summary_bytes),
                            .first_kept = arena_copy(arena, plan->covered.next_turn)};
}
