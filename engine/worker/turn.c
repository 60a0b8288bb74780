#include "engine/worker/turn.h"

#include "engine/os/clock.h"
#include "engine/worker/ask.h"
#include "engine/worker/history_cache.h"
#include "engine/worker/repetition.h"
#include "engine/worker/situation.h"
#include "engine/worker/toolbox/tool_round.h"
#include "engine/worker/toolbox/toolbox.h"
#include "engine/worker/transcript.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

#define RESET_REPLY "Started a new conversation."
#define CUT_NOTICE "\n\n[This answer was cut off at the model's limit on length.]"
#define REPEAT_WARNING                                                                             \
    "You have already made this same call. Do not repeat it: try something else, or answer."
#define LAST_ROUND                                                                                 \
    "No more tools can be called in this turn. Answer now, and say what is left undone."

struct turn {
    struct arena arena;
    struct worker *worker;
    struct turn_request request;
    struct messages messages;
    size_t stored; /* how many of them are in the store */
    struct store_query query;
    struct ask ask;
    struct toolbox_wait wait;
    struct tool_round *round;
    struct parts own_calls; /* of that round */
    int64_t round_began_ms;
    uint32_t rounds;
    struct repetition repetition;
    bool must_answer;
    bool asking;
    bool expired;
    enum outcome halt; /* with which it is to end, once it has been told to */
    struct timer deadline;
};

static void advance(struct turn *turn);

static struct message *last_message(struct turn *turn)
{
    return &turn->messages.items[turn->messages.count - 1];
}

static void add_message(struct turn *turn, struct message message)
{
    message.turn = turn->request.turn;
    *VEC_PUSH(&turn->arena, &turn->messages) = message;
}

static void finish(struct turn *turn, struct job_result result)
{
    result.job = turn->request.job;
    result.usage = turn->ask.usage;
    LINK_SEND(turn->worker->gateway, job_result, &result);
    if (outcome_is_reply(result.outcome) && result.outcome != OUTCOME_CALLS)
        ask_keep_history(&turn->ask);
    map_remove(&turn->worker->turns, map_number_key(&turn->request.job));
    ask_release(&turn->ask);
    timer_release(&turn->deadline);
    arena_release(&turn->arena);
    free(turn);
}

static void fail(struct turn *turn, enum outcome outcome, struct str cause)
{
    finish(turn, (struct job_result){.outcome = outcome, .text = cause});
}

static void fail_to_store(struct turn *turn, const struct error *error)
{
    fail(turn, OUTCOME_STORE_FAILED, str_from(error->message));
}

/* The client's result for a call, or NULL. */
static const struct message *clients_result(const struct turn *turn, struct str call_id)
{
    const struct messages *steps = &turn->request.steps;
    for (size_t i = steps->count; i-- > 0;) {
        if (steps->items[i].role == ROLE_TOOL && str_eq(steps->items[i].call_id, call_id))
            return &steps->items[i];
    }
    return NULL;
}

/* What the model wrote up to this message, less what a client got along with earlier calls. */
static struct str unsent_words(struct turn *turn, const struct message *last)
{
    const struct message *first = last;
    while (first > turn->messages.items && !clients_result(turn, first[-1].call_id))
        first--;
    return transcript_reply(&turn->arena, first, (size_t)(last - first) + 1);
}

static void reply(struct turn *turn)
{
    enum audience audience = turn->request.audience;
    enum message_ending ending = last_message(turn)->ending;
    /* A schedule's prompt promises that the token sends nothing, whatever was said on the way. */
    bool is_withdrawn = ending == ENDING_SILENT && audience >= AUDIENCE_REPORT;
    struct str text = is_withdrawn ? STR("") : unsent_words(turn, last_message(turn));
    if (ending == ENDING_CUT && audience != AUDIENCE_CLIENT)
        text = ARENA_CONCAT(&turn->arena, text, STR(CUT_NOTICE));
    enum outcome outcome = ending == ENDING_CUT ? OUTCOME_CUT
                           : text.len           ? OUTCOME_OK
                                                : OUTCOME_SILENT;
    finish(turn, (struct job_result){.outcome = outcome, .text = text});
}

static void on_stored(void *context, const struct error *error)
{
    struct turn *turn = context;
    turn->stored = turn->messages.count;
    if (error)
        fail_to_store(turn, error);
    else
        advance(turn);
}

static void store_new_messages(struct turn *turn)
{
    struct store *store = turn->worker->store;
    store_append(store, turn->request.session, turn->request.one_off,
                 turn->messages.items + turn->stored, turn->messages.count - turn->stored,
                 on_stored, turn);
}

static void on_asked(struct ask *ask, const struct ask_result *result)
{
    struct turn *turn = CONTAINER_OF(ask, struct turn, ask);
    turn->asking = false;
    if (result->outcome != OUTCOME_OK) {
        finish(turn, (struct job_result){.outcome = result->outcome,
                                         .prospect = result->prospect,
                                         .text = result->cause});
    } else if (!message_is_reply(&result->message) && ask->must_answer) {
        fail(turn, OUTCOME_PROVIDER_FAILED,
             turn->must_answer
                 ? STR("the model kept repeating a tool call")
                 : STR("the model kept calling tools past gateway.limits.tool_rounds"));
    } else {
        add_message(turn, result->message);
        store_new_messages(turn);
    }
}

static void on_tools_done(void *context, const struct messages *results)
{
    struct turn *turn = context;
    turn->round = NULL;
    VEC_EACH (result, results)
        add_message(turn, *result);
    enum repetition_verdict verdict = repetition_judge(&turn->repetition, &turn->own_calls, results,
                                                       clock_steady_ms() - turn->round_began_ms);
    turn->must_answer = verdict == REPETITION_STOP;
    if (turn->must_answer || turn->rounds >= turn->worker->launch.limits.tool_rounds)
        message_add_note(&turn->arena, last_message(turn), STR(LAST_ROUND));
    else if (verdict == REPETITION_WARN)
        message_add_note(&turn->arena, last_message(turn), STR(REPEAT_WARNING));
    store_new_messages(turn);
}

/* Those of the model's last message that have no result: the agent's own, or the client's. */
static struct parts open_calls(struct turn *turn, bool of_client)
{
    const struct message *asker = transcript_asker(&turn->messages);
    struct parts calls = {0};
    if (!asker)
        return calls;
    PARTS_EACH (call, asker, PART_CALL) {
        if (client_tool_named(&turn->request, call->name) == of_client &&
            !transcript_has_result(&turn->messages, call))
            *VEC_PUSH(&turn->arena, &calls) = *call;
    }
    return calls;
}

static void give_up_calls(struct turn *turn, bool of_client)
{
    struct parts calls = open_calls(turn, of_client);
    VEC_EACH (call, &calls)
        add_message(turn, transcript_lost_result(&turn->arena, call));
}

/* The store does not say which model made a call, so what is withheld from any is withheld. */
static const struct model *strictest_model(struct turn *turn)
{
    struct model *strictest = ARENA_NEW(&turn->arena, struct model);
    VEC_EACH (model, &turn->worker->launch.manifest.models) {
        VEC_EACH (tool, &model->withheld_tools)
            strs_push(&turn->arena, &strictest->withheld_tools, *tool);
    }
    return strictest;
}

/* A turn that was suspended before its calls has asked no model since. Its tools may have to be
 * listed first, and its round has been counted with the stored ones. */
static void start_round(struct turn *turn)
{
    struct tool_host *tools = &turn->worker->tools;
    const struct endpoint *asked = turn->ask.endpoint;
    if (!asked && !toolbox_ready(tools->toolbox, &turn->request, &turn->wait))
        return;
    turn->rounds += asked != NULL;
    turn->round_began_ms = clock_steady_ms();
    turn->round =
        tool_round_start(tools, &turn->request, asked ? &asked->model : strictest_model(turn),
                         &turn->own_calls, &turn->arena, on_tools_done, turn);
}

/* Returns false if there are none. The agent's own come first, and the client's end the request. */
static bool run_calls(struct turn *turn)
{
    turn->own_calls = open_calls(turn, false);
    if (turn->own_calls.count) {
        start_round(turn);
        return true;
    }
    struct parts calls = open_calls(turn, true);
    if (calls.count)
        finish(turn,
               (struct job_result){.outcome = OUTCOME_CALLS,
                                   .text = unsent_words(turn, transcript_asker(&turn->messages)),
                                   .calls = calls});
    return calls.count;
}

static void answer_offline(struct turn *turn)
{
    struct str text = arena_printf(&turn->arena, "[offline] Agent \"%s\" got this message (%s).",
                                   turn->worker->launch.manifest.id.ptr, turn->request.why.ptr);
    add_message(turn, message_of_text(&turn->arena, ROLE_ASSISTANT, text));
    store_new_messages(turn);
}

static void ask_model(struct turn *turn)
{
    /* The client's results come after the agent's, whatever the order of the calls. */
    if (turn->request.steps.count && turn->stored == turn->messages.count) {
        turn->messages =
            transcript_paired(&turn->arena, turn->messages.items, turn->messages.count);
        turn->stored = turn->messages.count;
    }
    turn->asking = true;
    ask_start(&turn->ask,
              turn->must_answer || turn->rounds >= turn->worker->launch.limits.tool_rounds);
}

/* Takes the step that the last message calls for. */
static void advance(struct turn *turn)
{
    const struct message *last = last_message(turn);
    if (turn->halt)
        finish(turn, (struct job_result){.outcome = turn->halt, .calls = open_calls(turn, false)});
    else if (last->role == ROLE_RESET)
        finish(turn, (struct job_result){.text = STR(RESET_REPLY)});
    else if (message_is_reply(last))
        reply(turn);
    else if (turn->expired)
        fail(turn, OUTCOME_TIMED_OUT,
             STR("the turn ran out of time (gateway.limits.turn_timeout_ms)"));
    else if (run_calls(turn))
        return;
    else if (turn->worker->launch.offline)
        answer_offline(turn);
    else if (toolbox_ready(turn->worker->tools.toolbox, &turn->request, &turn->wait))
        ask_model(turn);
}

static void on_tools_listed(struct toolbox_wait *wait)
{
    advance(CONTAINER_OF(wait, struct turn, wait));
}

/* Cuts its present step short, unless that is at the store. The turn may be gone afterwards. */
static void interrupt(struct turn *turn, enum tool_round_cut cut)
{
    if (turn->asking)
        ask_expire(&turn->ask);
    else if (turn->round)
        tool_round_cut(turn->round, cut);
    else if (toolbox_wait_cancel(&turn->wait))
        advance(turn);
}

static void on_deadline(void *context)
{
    struct turn *turn = context;
    turn->expired = true;
    interrupt(turn, ROUND_EXPIRED);
}

void turn_halt(struct worker *worker, const struct turn_halt *order)
{
    struct turn *turn = map_get(&worker->turns, map_number_key(&order->job));
    if (!turn)
        return;
    turn->halt = order->outcome;
    if (turn->halt != OUTCOME_STOPPED)
        return;
    AUTO(str_free) struct str key = str_clone(turn->request.turn);
    interrupt(turn, ROUND_STOPPED);
    tool_stop_leftovers(&worker->tools, key);
}

/* If the text is a command such as "/new", alone or before a message, removes it. */
static bool take_reset_command(const struct manifest *manifest, struct str *text)
{
    struct str trimmed = unicode_trim(*text);
    VEC_EACH (command, &manifest->reset_commands) {
        struct str rest = str_skip(trimmed, command->len);
        if (str_eq_ascii_nocase(str_first(trimmed, command->len), *command) &&
            (!rest.len || unicode_trim(rest).len < rest.len)) {
            *text = unicode_trim(rest);
            return true;
        }
    }
    return false;
}

static void add_clients_messages(struct turn *turn, const struct messages *messages)
{
    struct messages paired = messages->count
                                 ? transcript_paired(&turn->arena, messages->items, messages->count)
                                 : *messages;
    VEC_EACH (message, &paired) {
        if (message->role != ROLE_USER && !turn->messages.count)
            add_message(turn, (struct message){.role = ROLE_USER});
        add_message(turn, *message);
    }
}

/* What precedes a user's first message belongs to the turn that is followed. */
static struct messages from_first_question(struct messages messages)
{
    while (messages.count && messages.items->role != ROLE_USER)
        messages = (struct messages){messages.items + 1, messages.count - 1, 0};
    return messages;
}

enum past { PAST_NONE, PAST_CURRENT, PAST_EXPIRED };

static void begin(struct turn *turn, enum past past)
{
    const struct turn_request *request = &turn->request;
    struct str text = request->text;
    bool is_asked_to_reset = take_reset_command(&turn->worker->launch.manifest, &text);
    if (is_asked_to_reset || past == PAST_EXPIRED) {
        ask_forget_history(&turn->ask);
        add_message(turn, (struct message){.role = ROLE_RESET});
        if (is_asked_to_reset && !text.len && !request->files.count) {
            store_new_messages(turn);
            return;
        }
    } else if (past == PAST_NONE) {
        add_clients_messages(turn, &request->opening);
    } else if (request->one_off) {
        struct messages since = from_first_question(request->opening);
        add_clients_messages(turn, &since);
    }
    struct message message = message_of_text(&turn->arena, ROLE_USER, text);
    message_add_parts(&turn->arena, &message, &request->files);
    message.stamp = situation_stamp(&turn->arena, request);
    message.speaker = request->speaker;
    add_message(turn, message);
    add_clients_messages(turn, &request->steps);
    advance(turn);
}

/* Without a turn's key, it finds the session's last message. */
static void look_up(struct turn *turn, struct str key, store_done *done)
{
    turn->query = (struct store_query){.session = turn->request.session,
                                       .turn = key,
                                       .however_old = turn->request.overtaken,
                                       .verbatim = true,
                                       .arena = &turn->arena};
    store_load(turn->worker->store, &turn->query, done, turn);
}

static void on_past_amended(void *context, const struct error *error)
{
    struct turn *turn = context;
    if (error)
        fail_to_store(turn, error);
    else
        begin(turn, PAST_CURRENT);
}

/* Begins after the stored message last, once the amendments are stored. If its turn waits for a
 * client, the results that came along with the new message are stored too, as part of that turn. */
static void begin_after(struct turn *turn, const struct message *last, struct messages amendments)
{
    const struct turn_request *request = &turn->request;
    size_t first = request->opening.count;
    while (!message_is_reply(last) && first && request->opening.items[first - 1].role == ROLE_TOOL)
        first--;
    for (size_t i = first; i < request->opening.count; i++) {
        struct message result = request->opening.items[i];
        result.turn = last->turn;
        *VEC_PUSH(&turn->arena, &amendments) = result;
    }
    if (!amendments.count) {
        begin(turn, PAST_CURRENT);
        return;
    }
    ask_forget_history(&turn->ask);
    store_append(turn->worker->store, request->session, request->one_off, amendments.items,
                 amendments.count, on_past_amended, turn);
}

static void fail_to_follow(struct turn *turn)
{
    fail(turn, OUTCOME_NOT_FOUND,
         STR("the response to go on from is not stored: it failed, or has been deleted"));
}

/* A session is only appended to, so going back to an earlier turn copies the way there. */
static void on_followed_session(void *context, const struct error *error)
{
    struct turn *turn = context;
    const struct messages *session = &turn->query.found;
    if (error) {
        fail_to_store(turn, error);
        return;
    }
    struct messages past = transcript_up_to(session, turn->request.follows);
    if (!past.count) {
        fail_to_follow(turn);
        return;
    }
    struct messages copy = {0};
    if (past.items + past.count < session->items + session->count) {
        *VEC_PUSH(&turn->arena, &copy) = (struct message){ROLE_RESET, .turn = past.items->turn};
        VEC_EACH (message, &past)
            *VEC_PUSH(&turn->arena, &copy) = *message;
    }
    begin_after(turn, &past.items[past.count - 1], copy);
}

static void load_followed_session(struct turn *turn)
{
    turn->query = (struct store_query){turn->request.session, .whole = true, .arena = &turn->arena};
    store_load(turn->worker->store, &turn->query, on_followed_session, turn);
}

static void on_last_message(void *context, const struct error *error)
{
    struct turn *turn = context;
    const struct messages *found = &turn->query.found;
    if (error)
        fail_to_store(turn, error);
    else if (!found->count && turn->request.follows.len)
        fail_to_follow(turn);
    else if (!found->count)
        begin(turn, PAST_NONE);
    else if (found->items[found->count - 1].created_ms < turn->request.reset_before_ms)
        begin(turn, PAST_EXPIRED);
    else
        begin_after(turn, &found->items[found->count - 1], (struct messages){0});
}

/* An opening is for a session with no past, and a timed reset for one whose past is old. */
static void consider_past(struct turn *turn)
{
    const struct turn_request *request = &turn->request;
    bool needs_past = request->opening.count || request->follows.len;
    if (request->steps.count && !request->text.len && !request->files.count)
        fail(turn, OUTCOME_NOT_FOUND,
             STR("the tool results answer no call of this conversation's last turn"));
    else if (turn_stands_alone(request))
        begin(turn, PAST_NONE);
    else if (request->one_off)
        load_followed_session(turn);
    else if (request->reset_before_ms || (needs_past && !turn->ask.history))
        look_up(turn, STR(""), on_last_message);
    else
        begin(turn, PAST_CURRENT);
}

/* By their ids, since a request that brings results need not offer the same tools again. */
static void take_clients_results(struct turn *turn)
{
    const struct message *asker = transcript_asker(&turn->messages);
    struct message asked = asker ? *asker : (struct message){0};
    PARTS_EACH (call, &asked, PART_CALL) {
        const struct message *result = clients_result(turn, call->id);
        if (result && !transcript_has_result(&turn->messages, call))
            add_message(turn, *result);
    }
    /* If it brought none, it has yet to learn of these calls. */
    if (turn->messages.count > turn->stored)
        give_up_calls(turn, true);
}

static void resume(struct turn *turn)
{
    turn->messages = turn->query.found;
    turn->stored = turn->messages.count;
    turn->request.turn = turn->messages.items[0].turn;
    VEC_EACH (message, &turn->messages)
        turn->rounds = message->role == ROLE_USER
                           ? 0
                           : turn->rounds + (message_find(message, PART_CALL) != NULL);
    take_clients_results(turn);
    if (!turn->request.calls_unstarted)
        give_up_calls(turn, false);
    if (turn->messages.count > turn->stored)
        store_new_messages(turn);
    else
        advance(turn);
}

static bool makes_call(const struct messages *messages, struct str id)
{
    VEC_EACH (message, messages) {
        if (message_makes_call(message, id))
            return true;
    }
    return false;
}

/* A client's results go on with the stored turn that asked for them, which has what the client
 * never saw: the agent's own calls, and the model's reasoning. */
static void on_stored_turn(void *context, const struct error *error)
{
    struct turn *turn = context;
    const struct messages *steps = &turn->request.steps;
    const struct messages *found = &turn->query.found;
    if (error)
        fail_to_store(turn, error);
    else if (steps->count ? makes_call(found, steps->items[steps->count - 1].call_id)
                          : found->count)
        resume(turn);
    else if (turn->request.over_budget)
        fail(turn, OUTCOME_OVER_BUDGET, STR(OVER_BUDGET_CAUSE));
    else
        consider_past(turn);
}

static void on_last_turn(void *context, const struct error *error)
{
    struct turn *turn = context;
    const struct messages *found = &turn->query.found;
    if (error || !found->count) {
        on_stored_turn(turn, error);
        return;
    }
    ask_forget_history(&turn->ask);
    look_up(turn, found->items[found->count - 1].turn, on_stored_turn);
}

void turn_start(struct worker *worker, const struct turn_request *request)
{
    struct turn *turn = NEW(struct turn);
    turn->worker = worker;
    record_clone(&turn_request_record, request, &turn->arena, &turn->request);
    request = &turn->request;
    map_put(&worker->turns, map_number_key(&request->job), turn);
    /* A later turn may have loaded the steps of this one, which would then be shown twice. */
    if (request->moved || request->overtaken)
        history_free(history_cache_take(worker->histories, request->session));
    turn->ask = (struct ask){.worker = worker,
                             .arena = &turn->arena,
                             .request = request,
                             .messages = &turn->messages,
                             .done = on_asked,
                             .history = history_cache_take(worker->histories, request->session)};
    turn->wait.wake = on_tools_listed;
    timer_init(&turn->deadline, worker->loop, on_deadline, turn);
    timer_start(&turn->deadline, worker->launch.manifest.turn_timeout_ms);

    if (request->steps.count && !turn_stands_alone(request))
        look_up(turn, STR(""), on_last_turn);
    else if (request->replay)
        look_up(turn, request->turn, on_stored_turn);
    else
        consider_past(turn);
}
