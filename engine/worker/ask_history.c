/* Brings an ask its history: from the cache or the store, with the prompt that goes with it, and
 * compacted if it no longer fits. */
#include "engine/worker/ask_steps.h"

#include "engine/os/log.h"
#include "engine/providers/encode.h"
#include "engine/worker/history_cache.h"
#include "engine/worker/transcript.h"
#include "engine/worker/window.h"

enum { LOAD_GROWTH = 8, MOST_COMPACTIONS = 4, TURNS_WITH_MEDIA = 3 };

#define LOAD_MAX_BYTES (32 * MIB)
/* What was never summarised is caught up on, as far back as any model could have seen. */
#define CATCH_UP_BYTES (4 * MIB)

void ask_forget_history(struct ask *ask)
{
    /* The next one starts from the present prompt, and needs no word of changes. */
    if (ask->history && ask->history->prompt != ask->history->prompt_told) {
        VEC_EACH (message, ask->messages)
            message->note = message->role == ROLE_USER ? STR("") : message->note;
    }
    history_free(ask->history);
    ask->history = NULL;
}

/* A summary is for good, so a fallback with a small window makes none: it only sees less. One that
 * has overflowed has a smaller window than was thought. */
static bool may_compact(const struct ask *ask)
{
    uint32_t window = ask->attempt.overflows ? 0 : ask->endpoint->model.context_window;
    return ask->worker->launch.manifest.compacts &&
           !model_pool_has_larger(ask->worker->models, ask->endpoint, window);
}

/* One that has lost turns is not worth keeping if the next summary must cover them. */
void ask_keep_history(struct ask *ask)
{
    struct history *history = ask->history;
    if (!history || !ask->endpoint || ask->request->one_off || ask->attempt.overflows ||
        (history->is_trimmed && may_compact(ask)))
        return;
    struct messages turn = ask_turn(ask);
    VEC_EACH (message, &turn) {
        if (encode_shows_any(&ask->endpoint->model, message))
            return;
    }
    if (history->has_media)
        return;
    if (ask->endpoint->model.quirks.binds_thinking &&
        !history_holds_whole(history, turn.items, turn.count))
        transcript_disown_reasoning(&turn);
    history->bound_to = ask->attempt.preamble;
    history_add_turn(history, turn.items, turn.count);
    history_cache_put(ask->worker->histories, history);
    ask->history = NULL;
}

static void withhold_unanswered_results(struct ask *ask, const struct messages *stored)
{
    struct parts notice =
        message_of_text(ask->arena, ROLE_TOOL, STR("[This result is left out.]")).parts;
    bool is_answered = false;
    for (uint32_t i = stored->count; i-- > 0;) {
        struct message *message = &stored->items[i];
        if (message->role != ROLE_TOOL)
            is_answered = message->role == ROLE_ASSISTANT;
        else if (!is_answered)
            message->parts = notice;
    }
}

static void build_history(struct ask *ask, const struct messages *stored)
{
    if (ask->attempt.without_unanswered_results)
        withhold_unanswered_results(ask, stored);
    /* The store does not say what came before a turn when it was sent. */
    if (ask->attempt.without_old_reasoning || ask->endpoint->model.quirks.binds_thinking)
        transcript_disown_reasoning(stored);
    ask->history = history_build(ask->request->session, ask->endpoint, stored, ask->request->turn);
    prompt_hold(&ask->history->prompt, ask->prompt);
    prompt_hold(&ask->history->prompt_told, ask->prompt);
}

/* The store counts tool results in full and a history shortens them, so long ones can use up what
 * was loaded and leave the window nearly empty. */
static bool loaded_too_little(const struct ask *ask)
{
    size_t result_bytes = 0;
    VEC_EACH (message, &ask->query.found) {
        PARTS_EACH (part, message, PART_TEXT)
            result_bytes += message->role == ROLE_TOOL ? part->text.len : 0;
    }
    return result_bytes > ask->query.max_bytes / 2 && ask->query.max_bytes < LOAD_MAX_BYTES &&
           ask->history->weight < (may_compact(ask) ? CATCH_UP_BYTES : ask->attempt.max_bytes) / 2;
}

static void load_history(struct ask *ask, size_t max_bytes);

static void on_loaded(void *context, const struct error *error)
{
    struct ask *ask = context;
    ask->at_store = false;
    if (!error)
        build_history(ask, &ask->query.found);
    bool again = !error && loaded_too_little(ask);
    arena_release(&ask->query_arena);
    if (error)
        ask_fail(ask, OUTCOME_STORE_FAILED, str_from(error->message));
    else if (ask->expired)
        ask_expire(ask);
    else if (again)
        load_history(ask, size_min(ask->query.max_bytes * LOAD_GROWTH, LOAD_MAX_BYTES));
    else
        ask_call_model(ask);
}

static void load_history(struct ask *ask, size_t max_bytes)
{
    const struct model *model = &ask->endpoint->model;
    bool shows_media = (model->takes_images || model->takes_pdf) && !ask->attempt.without_old_media;
    ask_forget_history(ask);
    ask->at_store = true;
    ask->query = (struct store_query){.session = ask->request->session,
                                      .max_bytes = max_bytes,
                                      .turns_with_media = shows_media ? TURNS_WITH_MEDIA : 0,
                                      .current_turn = ask->request->turn,
                                      .arena = &ask->query_arena};
    store_load(ask->worker->store, &ask->query, on_loaded, ask);
}

/* Returns false if the history has been told of changes that no longer hold. */
static bool update_prompt(struct ask *ask)
{
    struct history *history = ask->history;
    if (history->prompt_told == ask->prompt)
        return true;
    struct message *last = &ask->messages->items[ask->messages->count - 1];
    AUTO(buf_release) struct buf changes = {0};
    /* While the history is shorter than the note, it is cheaper to send that afresh. */
    if (last->role == ROLE_USER &&
        prompt_tell_changes(&changes, history->prompt_told, ask->prompt) &&
        changes.len < history->weight)
        message_add_note(ask->arena, last, buf_str(&changes));
    else if (history->prompt == history->prompt_told)
        prompt_hold(&history->prompt, ask->prompt);
    else
        return false;
    prompt_hold(&history->prompt_told, ask->prompt);
    return true;
}

void ask_prepare_history(struct ask *ask)
{
    if (ask->history && (ask->history->endpoint != ask->endpoint || !update_prompt(ask)))
        ask_forget_history(ask);
    if (!ask->history &&
        (turn_stands_alone(ask->request) || ask->messages->items[0].role == ROLE_RESET))
        build_history(ask, &(struct messages){0});
    size_t window = window_bytes(ask->endpoint);
    if (ask->history)
        ask_call_model(ask);
    else
        load_history(ask, may_compact(ask) ? size_max(2 * window, CATCH_UP_BYTES) : window);
}

static void stop_compacting(struct ask *ask, struct str cause)
{
    log_warning("history not compacted", LOG_STR("session", ask->request->session),
                LOG_STR("cause", cause));
    ask->compactions = MOST_COMPACTIONS;
}

static void on_summary_stored(void *context, const struct error *error)
{
    struct ask *ask = context;
    ask->at_store = false;
    if (error)
        stop_compacting(ask, str_from(error->message));
    else
        log_info("history compacted", LOG_STR("session", ask->request->session));
    if (ask->expired)
        ask_expire(ask);
    else
        ask_call_model(ask);
}

static void on_summary(void *context, const struct answer *answer, const struct failure *failure)
{
    struct ask *ask = context;
    ask_count_call(ask, answer);
    struct message summary;
    struct error error;
    if (failure->kind != FAILURE_NONE) {
        /* What keeps this call from passing would stop the turn's own as well. */
        ask->compactions--;
        if (ask_remedy(ask, failure))
            return;
        stop_compacting(ask, failure->cause);
    } else if (compaction_summary(&ask->compaction, answer, ask->arena, &summary, &error)) {
        summary.turn = ask->request->turn;
        history_replace(ask->history, &ask->compaction.covered, message_text(&summary, ask->arena));
        ask->at_store = true;
        store_append(ask->worker->store, ask->request->session, ask->request->one_off, &summary, 1,
                     on_summary_stored, ask);
        return;
    } else {
        stop_compacting(ask, str_from(error.message));
    }
    ask_call_model(ask);
}

/* Bound thinking is void once anything before it changes. Notes on private files must neither be
 * trimmed away nor reach a summary, which guests of a shared session see. */
static bool needs_rebuilding(const struct ask *ask, bool is_full)
{
    const struct history *history = ask->history;
    if (history->bound_to && (is_full || history->bound_to != ask->attempt.preamble))
        return true;
    return is_full && history->prompt != history->prompt_told;
}

bool ask_make_room(struct ask *ask, struct model_request request, struct arena *arena)
{
    const struct history *history = ask->history;
    struct attempt *attempt = &ask->attempt;
    bool is_full =
        history->weight + window_turn_bytes(&request) > window_room(&request, attempt->max_bytes);
    if (needs_rebuilding(ask, is_full)) {
        /* It comes back a little shorter, and would soon have to be sent afresh once more. */
        attempt->max_bytes -= is_full ? attempt->max_bytes / 8 : 0;
        ask_forget_history(ask);
        ask_prepare_history(ask);
        return true;
    }
    /* A summary must follow on from the one before it, and is not made on a mere suspicion. */
    if (!may_compact(ask) || ask->compactions >= MOST_COMPACTIONS || history->is_trimmed ||
        attempt->suspected.kind != FAILURE_NONE ||
        !compaction_plan(&ask->compaction, &request, history, attempt->max_bytes, arena))
        return false;
    ask->compactions++;
    attempt->shortenable_bytes = ask->compaction.covered.weight;
    attempt->sent_bytes = attempt->max_bytes - window_room(&request, attempt->max_bytes) +
                          ask->compaction.covered.weight;
    struct completion_order order = ask_order(ask, on_summary);
    ask->completion = completion_start(&order, &request);
    return true;
}
