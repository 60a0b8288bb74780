#include "engine/worker/turn.h"

#include "engine/tools/tool_round.h"
#include "engine/tools/toolbox.h"
#include "engine/worker/ask.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

#define RESET_REPLY "Started a new conversation."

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
    uint32_t rounds;
    bool asking;
    bool truncated;
    bool expired;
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

/* A history that an overflow or a huge message has cut to the bone is not worth keeping. Nor is one
 * that has lost turns which the next summary must cover. */
static void keep_history(struct turn *turn)
{
    struct ask *ask = &turn->ask;
    if (!ask->history || !ask->endpoint || turn->request.one_off || ask->overflows ||
        (turn->worker->launch.manifest.compacts && history_was_trimmed(ask->history)))
        return;
    size_t resets = turn->messages.items[0].role == ROLE_RESET;
    history_add_turn(ask->history, turn->messages.items + resets, turn->messages.count - resets);
    history_cache_put(turn->worker->histories, ask->history);
    ask->history = NULL;
}

static void finish(struct turn *turn, enum outcome outcome, struct str text)
{
    struct job_result result = {.job = turn->request.job,
                                .outcome = outcome,
                                .text = text,
                                .truncated = turn->truncated,
                                .usage = turn->ask.usage};
    LINK_SEND(turn->worker->gateway, job_result, &result);
    if (outcome == OUTCOME_OK)
        keep_history(turn);
    ask_release(&turn->ask);
    timer_release(&turn->deadline);
    arena_release(&turn->arena);
    free(turn);
}

static void on_stored(void *context, const struct error *error)
{
    struct turn *turn = context;
    turn->stored = turn->messages.count;
    if (error)
        finish(turn, OUTCOME_STORE_FAILED, str_from(error->message));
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
        finish(turn, result->outcome, result->cause);
    } else if (result->message.calls.count && ask->must_answer) {
        finish(turn, OUTCOME_PROVIDER_FAILED,
               STR("the model kept calling tools past gateway.limits.tool_rounds"));
    } else {
        turn->truncated = result->truncated;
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
    store_new_messages(turn);
}

static void answer_offline(struct turn *turn)
{
    struct str text = arena_printf(&turn->arena, "[offline] Agent \"%s\" got this message (%s).",
                                   turn->worker->launch.manifest.id.ptr, turn->request.why.ptr);
    add_message(turn, (struct message){.role = ROLE_ASSISTANT, .text = text});
    store_new_messages(turn);
}

/* Takes the step that the last message calls for. */
static void advance(struct turn *turn)
{
    const struct message *last = last_message(turn);
    if (message_is_reply(last) || last->role == ROLE_RESET) {
        finish(turn, OUTCOME_OK, last->role == ROLE_RESET ? STR(RESET_REPLY) : last->text);
    } else if (turn->expired) {
        finish(turn, OUTCOME_TIMED_OUT,
               STR("the turn ran out of time (gateway.limits.turn_timeout_ms)"));
    } else if (last->calls.count) {
        turn->rounds++;
        turn->round = tool_round_start(turn->worker, &turn->request, turn->ask.endpoint->model,
                                       last, &turn->arena, on_tools_done, turn);
    } else if (turn->worker->launch.offline) {
        answer_offline(turn);
    } else if (toolbox_ready(turn->worker->toolbox, &turn->request, &turn->wait)) {
        turn->asking = true;
        ask_start(&turn->ask, turn->rounds >= turn->worker->launch.limits.tool_rounds);
    }
}

static void on_tools_listed(struct toolbox_wait *wait)
{
    advance(CONTAINER_OF(wait, struct turn, wait));
}

static void on_deadline(void *context)
{
    struct turn *turn = context;
    turn->expired = true;
    if (turn->asking)
        ask_expire(&turn->ask);
    else if (turn->round)
        tool_round_expire(turn->round);
    else if (toolbox_wait_cancel(&turn->wait))
        advance(turn);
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

static void add_opening(struct turn *turn)
{
    VEC_EACH (line, &turn->request.opening) {
        if (line->from_agent && !turn->messages.count)
            add_message(turn, (struct message){.role = ROLE_USER});
        add_message(turn, (struct message){.role = line->from_agent ? ROLE_ASSISTANT : ROLE_USER,
                                           .text = line->text});
    }
}

enum past { PAST_NONE, PAST_CURRENT, PAST_EXPIRED };

static void begin(struct turn *turn, enum past past)
{
    const struct turn_request *request = &turn->request;
    struct str text = request->text;
    bool is_asked_to_reset = take_reset_command(&turn->worker->launch.manifest, &text);
    if (is_asked_to_reset || past == PAST_EXPIRED) {
        ask_release(&turn->ask);
        add_message(turn, (struct message){.role = ROLE_RESET});
        if (is_asked_to_reset && !text.len && !request->images.count) {
            store_new_messages(turn);
            return;
        }
    } else if (past == PAST_NONE) {
        add_opening(turn);
    }
    add_message(turn, (struct message){.role = ROLE_USER,
                                       .text = text,
                                       .speaker = request->speaker,
                                       .images = request->images});
    advance(turn);
}

static void resume(struct turn *turn)
{
    turn->messages = turn->query.found;
    turn->stored = turn->messages.count;
    VEC_EACH (message, &turn->messages)
        turn->rounds += message->calls.count > 0;
    history_close_calls(&turn->arena, &turn->messages);
    advance(turn);
}

static void on_last_message(void *context, const struct error *error)
{
    struct turn *turn = context;
    const struct messages *found = &turn->query.found;
    if (error)
        finish(turn, OUTCOME_STORE_FAILED, str_from(error->message));
    else if (!found->count)
        begin(turn, PAST_NONE);
    else if ((uint64_t)found->items[found->count - 1].created_ms < turn->request.reset_before_ms)
        begin(turn, PAST_EXPIRED);
    else
        begin(turn, PAST_CURRENT);
}

/* Without a turn's key, it finds the session's last message. */
static void look_up(struct turn *turn, struct str key, store_done *done)
{
    turn->query = (struct store_query){
        .session = turn->request.session, .turn = key, .verbatim = true, .arena = &turn->arena};
    store_load(turn->worker->store, &turn->query, done, turn);
}

/* An opening is for a session with no past, and a timed reset for one whose past is old. */
static void consider_past(struct turn *turn)
{
    const struct turn_request *request = &turn->request;
    if (request->one_off)
        begin(turn, PAST_NONE);
    else if (request->reset_before_ms || (request->opening.count && !turn->ask.history))
        look_up(turn, STR(""), on_last_message);
    else
        begin(turn, PAST_CURRENT);
}

static void on_own_messages(void *context, const struct error *error)
{
    struct turn *turn = context;
    if (error)
        finish(turn, OUTCOME_STORE_FAILED, str_from(error->message));
    else if (turn->query.found.count)
        resume(turn);
    else
        consider_past(turn);
}

void turn_start(struct worker *worker, const struct turn_request *request)
{
    struct turn *turn = NEW(struct turn);
    turn->worker = worker;
    record_clone(&turn_request_record, request, &turn->arena, &turn->request);
    request = &turn->request;
    if (request->moved)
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

    if (request->replay)
        look_up(turn, request->turn, on_own_messages);
    else
        consider_past(turn);
}
