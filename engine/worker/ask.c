#include "engine/worker/ask.h"

#include "engine/core/log.h"
#include "engine/tools/tool_name.h"
#include "engine/tools/toolbox.h"
#include "engine/worker/prompt.h"
#include "engine/worker/window.h"
#include "stdlib/base/random.h"

enum { OVERFLOW_RETRIES = 3, LOAD_GROWTH = 8, CALL_ID_BYTES = 12 };

/* A stored history that was never summarised is caught up on, as far back as so many windows. */
enum { CATCH_UP_WINDOWS = 2, MOST_COMPACTIONS = 4 };

#define LOAD_MAX_BYTES (32 * MIB)

static void try_next_model(struct ask *ask);

static void fail(struct ask *ask, enum outcome outcome, struct str cause)
{
    ask->done(ask, &(struct ask_result){.outcome = outcome, .cause = cause});
}

static void give_up(struct ask *ask)
{
    static const enum outcome outcomes[] = {
        [FAILURE_NONE] = OUTCOME_UNAVAILABLE,          [FAILURE_PASSING] = OUTCOME_PROVIDER_FAILED,
        [FAILURE_RATE_LIMITED] = OUTCOME_RATE_LIMITED, [FAILURE_SILENT] = OUTCOME_TIMED_OUT,
        [FAILURE_OVERFLOW] = OUTCOME_TOO_LONG,         [FAILURE_REFUSED] = OUTCOME_PROVIDER_FAILED,
        [FAILURE_UNUSABLE] = OUTCOME_UNAVAILABLE,
    };
    fail(ask, outcomes[ask->search.failure.kind], ask->search.failure.cause);
}

static void send_delta(struct ask *ask, bool retract, struct str text)
{
    struct turn_delta delta = {ask->request->job, retract, text};
    LINK_SEND(ask->worker->gateway, turn_delta, &delta);
}

static void on_text(void *context, struct str text)
{
    struct ask *ask = context;
    if (ask->request->streaming == STREAMING_OFF)
        return;
    bool replaces = ask->shown_before && !ask->shown_now;
    if (replaces && ask->request->streaming == STREAMING_APPEND_ONLY)
        send_delta(ask, false, STR("\n\n"));
    send_delta(ask, replaces && ask->request->streaming == STREAMING_RETRACTABLE, text);
    ask->shown_before = ask->shown_now = true;
}

static void forget_history(struct ask *ask)
{
    history_free(ask->history);
    ask->history = NULL;
}

static void call_model(struct ask *ask);

static void on_failure(struct ask *ask, const struct failure *failure)
{
    log_warning("model call failed", LOG_STR("agent", ask->worker->launch.manifest.id),
                LOG_STR("model", ask->endpoint->name), LOG_STR("cause", failure->cause));
    bool irrevocable = ask->shown_now && ask->request->streaming == STREAMING_APPEND_ONLY;
    if (failure->kind == FAILURE_OVERFLOW && !irrevocable && ask->overflows++ < OVERFLOW_RETRIES) {
        ask->max_bytes = ask->sent_bytes / 2;
        call_model(ask);
        return;
    }
    model_search_failed(&ask->search, ask->arena, ask->endpoint, failure);
    if (irrevocable)
        give_up(ask);
    else
        try_next_model(ask);
}

static bool is_used_id(const struct ask *ask, struct str id)
{
    VEC_EACH (message, ask->messages) {
        if (str_eq(message->call_id, id))
            return true;
    }
    return str_contains(history_encoded(ask->history), arena_printf(ask->arena, "\"%s\"", id.ptr));
}

/* Calls are stored and sent again, so one that a provider refuses would end the conversation for
 * good. A server that repeats its ids takes them back, but a fallback may not. */
static void make_calls_portable(const struct ask *ask, const struct message *message)
{
    VEC_EACH (call, &message->calls) {
        call->name = tool_name_portable(ask->arena, call->name);
        if (ask->worker->launch.manifest.models.count > 1 && is_used_id(ask, call->id))
            call->id = random_hex(ask->arena, CALL_ID_BYTES);
    }
}

static void end_call(struct ask *ask, const struct answer *answer)
{
    ask->completion = NULL;
    ask->usage.input += answer->usage.input;
    ask->usage.cached += answer->usage.cached;
    ask->usage.output += answer->usage.output;
}

static void on_answer(void *context, const struct answer *answer, const struct failure *failure)
{
    struct ask *ask = context;
    end_call(ask, answer);
    if (failure->kind != FAILURE_NONE) {
        on_failure(ask, failure);
        return;
    }
    struct ask_result result = {.message = answer_to_message(answer, ask->arena),
                                .truncated = answer->truncated};
    make_calls_portable(ask, &result.message);
    if (result.message.calls.count || result.message.replay.len)
        result.message.model = ask->endpoint->name;
    ask->done(ask, &result);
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
        call_model(ask);
}

static void on_summary(void *context, const struct answer *answer, const struct failure *failure)
{
    struct ask *ask = context;
    end_call(ask, answer);
    struct message summary = compaction_summary(&ask->compaction, answer, ask->arena);
    if (failure->kind != FAILURE_NONE || !summary.text.len) {
        stop_compacting(ask, str_or(failure->cause, STR("the model wrote no summary")));
        call_model(ask);
        return;
    }
    summary.turn = ask->request->turn;
    history_replace(ask->history, ask->compaction.covered.encoded.len, summary.text);
    ask->at_store = true;
    store_append(ask->worker->store, ask->request->session, false, &summary, 1, on_summary_stored,
                 ask);
}

static void ignore_text(UNUSED void *context, UNUSED struct str text)
{
}

/* Returns whether it started, and then goes on with call_model(). A summary must follow on from the
 * one before it, so none is made of a history that has lost its start. */
static bool compact(struct ask *ask, struct model_request request, struct arena *arena)
{
    struct worker *worker = ask->worker;
    if (!worker->launch.manifest.compacts || ask->compactions >= MOST_COMPACTIONS ||
        history_was_trimmed(ask->history) ||
        !compaction_plan(&ask->compaction, &request, ask->history, ask->max_bytes, arena))
        return false;
    ask->compactions++;
    ask->completion =
        completion_start(worker->http, ask->endpoint, &request, worker->launch.limits.reply_bytes,
                         &(struct completion_hooks){ignore_text, on_summary, ask});
    return true;
}

static void call_model(struct ask *ask)
{
    struct worker *worker = ask->worker;
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf system = {0};
    AUTO(buf_release) struct buf skills = {0};
    toolbox_write_skills(worker->toolbox, ask->request, ask->endpoint->model, &skills);
    prompt_write(worker->prompt, ask->request, buf_str(&skills), &system);
    size_t resets = ask->messages->items[0].role == ROLE_RESET;
    struct model_request request = {
        .model = ask->endpoint->model,
        .system = buf_str(&system),
        .turn = {ask->messages->items + resets, ask->messages->count - resets, .current = true},
        .tools = toolbox_offer(worker->toolbox, ask->request, ask->endpoint->model, &arena),
        .must_answer = ask->must_answer,
    };
    if (compact(ask, request, &arena))
        return;
    size_t sent_before = ask->sent_bytes;
    ask->sent_bytes = window_fit(&request, ask->history, ask->max_bytes, &arena);
    /* Nothing more could be cut, so the same request would only be refused again. */
    if (ask->max_bytes == sent_before / 2 && ask->sent_bytes == sent_before) {
        model_search_failed(&ask->search, ask->arena, ask->endpoint,
                            &(struct failure){FAILURE_OVERFLOW, STR("the message is too long"), 0});
        try_next_model(ask);
        return;
    }
    ask->shown_now = false;
    ask->completion =
        completion_start(worker->http, ask->endpoint, &request, worker->launch.limits.reply_bytes,
                         &(struct completion_hooks){on_text, on_answer, ask});
}

static void build_history(struct ask *ask, const struct messages *stored)
{
    ask->history = history_build(ask->request->session, ask->endpoint, stored, ask->request->turn);
}

/* The store counts tool results in full and a history shortens them, so long ones can use up what
 * was loaded and leave the window nearly empty. */
static bool loaded_too_little(const struct ask *ask)
{
    size_t result_bytes = 0;
    VEC_EACH (message, &ask->query.found)
        result_bytes += message->role == ROLE_TOOL ? message->text.len : 0;
    return result_bytes > ask->query.max_bytes / 2 && ask->query.max_bytes < LOAD_MAX_BYTES &&
           history_encoded(ask->history).len < ask->max_bytes / 2;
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
        fail(ask, OUTCOME_STORE_FAILED, str_from(error->message));
    else if (ask->expired)
        ask_expire(ask);
    else if (again)
        load_history(ask, size_min(ask->query.max_bytes * LOAD_GROWTH, LOAD_MAX_BYTES));
    else
        call_model(ask);
}

static void load_history(struct ask *ask, size_t max_bytes)
{
    forget_history(ask);
    ask->at_store = true;
    ask->query = (struct store_query){
        .session = ask->request->session, .max_bytes = max_bytes, .arena = &ask->query_arena};
    store_load(ask->worker->store, &ask->query, on_loaded, ask);
}

static void prepare_history(void *context)
{
    struct ask *ask = context;
    if (ask->history && history_endpoint(ask->history) != ask->endpoint)
        forget_history(ask);
    if (!ask->history && (ask->request->one_off || ask->messages->items[0].role == ROLE_RESET))
        build_history(ask, &(struct messages){0});
    if (ask->history)
        call_model(ask);
    else
        load_history(ask, window_bytes(ask->endpoint->model) *
                              (ask->worker->launch.manifest.compacts ? CATCH_UP_WINDOWS : 1));
}

static void try_next_model(struct ask *ask)
{
    int64_t wait_ms = 0;
    const struct endpoint *endpoint = model_search_next(&ask->search, ask->arena, &wait_ms);
    if (!endpoint) {
        give_up(ask);
        return;
    }
    if (endpoint != ask->endpoint) {
        ask->endpoint = endpoint;
        ask->max_bytes = window_bytes(endpoint->model);
        ask->overflows = 0;
    }
    ask->sent_bytes = 0;
    if (!wait_ms) {
        prepare_history(ask);
        return;
    }
    if (!ask->wait.event)
        timer_init(&ask->wait, ask->worker->loop, prepare_history, ask);
    timer_start(&ask->wait, wait_ms);
}

void ask_start(struct ask *ask, bool must_answer)
{
    ask->must_answer = must_answer;
    model_search_begin(&ask->search, ask->worker->models, &ask->worker->launch.limits, ask->arena);
    try_next_model(ask);
}

void ask_expire(struct ask *ask)
{
    ask->expired = true;
    if (ask->at_store)
        return;
    completion_cancel(ask->completion);
    ask->completion = NULL;
    fail(ask, OUTCOME_TIMED_OUT, STR("the turn ran out of time (gateway.limits.turn_timeout_ms)"));
}

void ask_release(struct ask *ask)
{
    timer_release(&ask->wait);
    forget_history(ask);
}
