#include "engine/worker/ask_steps.h"

#include "engine/os/log.h"
#include "engine/tools/tool_name.h"
#include "engine/wire/service_client.h"
#include "engine/worker/situation.h"
#include "engine/worker/toolbox/toolbox.h"
#include "engine/worker/transcript.h"
#include "engine/worker/window.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <inttypes.h>

enum { CALL_ID_BYTES = 12, LONGEST_IDLE_HEARTBEAT = 300 };

static void try_next_model(struct ask *ask);

void ask_fail(struct ask *ask, enum outcome outcome, struct str cause)
{
    ask->done(ask, &(struct ask_result){.outcome = outcome, .cause = cause});
}

static void give_up(struct ask *ask)
{
    static const struct {
        enum outcome outcome;
        enum prospect prospect;
    } endings[] = {
        [FAILURE_NONE] = {OUTCOME_UNAVAILABLE, PROSPECT_NONE},
        [FAILURE_OUTAGE] = {OUTCOME_PROVIDER_FAILED, PROSPECT_GOOD},
        [FAILURE_RATE_LIMITED] = {OUTCOME_RATE_LIMITED, PROSPECT_GOOD},
        [FAILURE_SILENT] = {OUTCOME_TIMED_OUT, PROSPECT_DOUBTFUL},
        [FAILURE_SERVER_ERROR] = {OUTCOME_PROVIDER_FAILED, PROSPECT_DOUBTFUL},
        [FAILURE_OVERFLOW] = {OUTCOME_TOO_LONG, PROSPECT_NONE},
        [FAILURE_NO_CREDIT] = {OUTCOME_NO_CREDIT, PROSPECT_NONE},
        [FAILURE_BAD_KEY] = {OUTCOME_BAD_KEY, PROSPECT_NONE},
        [FAILURE_FILTERED] = {OUTCOME_REFUSED, PROSPECT_NONE},
        [FAILURE_EMPTY] = {OUTCOME_EMPTY, PROSPECT_NONE},
        [FAILURE_REJECTED] = {OUTCOME_PROVIDER_FAILED, PROSPECT_NONE},
        [FAILURE_UNUSABLE] = {OUTCOME_UNAVAILABLE, PROSPECT_NONE},
    };
    struct failure failure = model_search_failure(&ask->search, ask->arena);
    if (failure.kind == FAILURE_OVERFLOW && !failure_mentions(&failure, "too long"))
        failure.cause = ARENA_CONCAT(ask->arena, STR("the message is too long: "), failure.cause);
    ask->done(ask, &(struct ask_result){endings[failure.kind].outcome,
                                        endings[failure.kind].prospect, .cause = failure.cause});
}

static void send_delta(struct ask *ask, bool retract, struct str text)
{
    struct turn_delta delta = {ask->request->job, retract, text};
    LINK_SEND(ask->worker->gateway, turn_delta, &delta);
}

static void on_text(void *context, struct str text, bool restarts)
{
    struct ask *ask = context;
    bool replaces = ask->shown_before && (restarts || !ask->shown_now);
    if (replaces && ask->request->streaming == STREAMING_APPEND_ONLY)
        send_delta(ask, false, STR("\n\n"));
    send_delta(ask, replaces && ask->request->streaming == STREAMING_RETRACTABLE, text);
    ask->shown_before = ask->shown_now = true;
}

void ask_move_on(struct ask *ask, const struct failure *failure)
{
    model_search_failed(&ask->search, ask->arena, ask->endpoint, failure);
    try_next_model(ask);
}

static void log_failure(const struct ask *ask, struct str cause)
{
    log_warning("model call failed", LOG_STR("agent", ask->worker->launch.manifest.id),
                LOG_STR("model", ask->endpoint->name), LOG_STR("cause", cause));
}

static void on_failure(struct ask *ask, const struct failure *failure)
{
    log_failure(ask, failure->cause);
    if (ask->shown_now && ask->request->streaming == STREAMING_APPEND_ONLY) {
        model_search_failed(&ask->search, ask->arena, ask->endpoint, failure);
        give_up(ask);
    } else if (!ask_remedy(ask, failure)) {
        ask_move_on(ask, failure);
    }
}

static bool is_used_id(const struct ask *ask, struct str id)
{
    VEC_EACH (message, ask->messages) {
        if (str_eq(message->call_id, id))
            return true;
    }
    return str_contains(buf_str(&ask->history->encoded),
                        ARENA_CONCAT(ask->arena, STR("\""), id, STR("\"")));
}

/* Calls are stored and sent again, so one that a provider refuses would end the conversation for
 * good. A server that repeats its ids takes them back, but a fallback or a client may not. */
static void make_portable(const struct ask *ask, struct message *message)
{
    bool is_shared =
        ask->worker->launch.manifest.models.count > 1 || ask->request->client_tools.count;
    VEC_EACH (part, &message->parts) {
        if (part->kind == PART_CALL && !client_tool_named(ask->request, part->name))
            part->name = tool_name_portable(ask->arena, part->name);
        if (part->kind == PART_CALL && is_shared && is_used_id(ask, part->id))
            part->id = random_hex(ask->arena, CALL_ID_BYTES);
        if (part->kind == PART_REASONING || part->replay.len) {
            message->model = ask->endpoint->name;
            message->format = str_from(model_api_names[ask->endpoint->model.api]);
        }
    }
}

static bool has_heartbeat_at_an_end(struct str text)
{
    while (text.len && ispunct((unsigned char)text.ptr[text.len - 1]))
        text.len--;
    while (text.len && ispunct((unsigned char)*text.ptr))
        text = str_skip(text, 1);
    return str_starts_with(text, STR(HEARTBEAT_TOKEN)) || str_ends_with(text, STR(HEARTBEAT_TOKEN));
}

/* A heartbeat's token counts also beside a few words. */
static bool means_silence(const struct ask *ask, const struct answer *answer, struct str text)
{
    text = unicode_trim(text);
    bool has_token = answer->filter.met_heartbeat || has_heartbeat_at_an_end(text);
    if (ask->request->audience == AUDIENCE_HEARTBEAT && has_token)
        return utf8_first_chars(text, LONGEST_IDLE_HEARTBEAT).len == text.len;
    return answer->filter.met_silence && !text.len;
}

static bool has_earlier_reply(const struct ask *ask)
{
    struct messages turn = ask_turn(ask);
    AUTO(arena_release) struct arena arena = {0};
    struct messages ended = {0};
    VEC_EACH (message, &turn)
        *VEC_PUSH(&arena, &ended) = *message;
    VEC_PUSH(&arena, &ended)->role = ROLE_ASSISTANT;
    return transcript_reply(&arena, ended.items, ended.count).len;
}

/* The model is told what was wrong and asked once more, before the next one is. */
static void ask_again(struct ask *ask, const char *cause, const char *advice)
{
    log_failure(ask, str_from(cause));
    if (ask->attempt.nudged) {
        ask_move_on(ask, &(struct failure){FAILURE_EMPTY, .cause = str_from(cause)});
        return;
    }
    ask->attempt.nudged = true;
    message_add_note(ask->arena, &ask->messages->items[ask->messages->count - 1], str_from(advice));
    ask_call_model(ask);
}

static void take_answer(struct ask *ask, const struct answer *answer)
{
    struct message message = answer_to_message(answer, ask->arena);
    struct str text = message_text(&message, ask->arena);
    bool is_cut = message.ending == ENDING_CUT;
    bool is_reply = message_is_reply(&message);
    if (is_cut && answer->has_begun_call) {
        ask_again(ask, "the answer reached its limit on tokens inside a tool call",
                  "Your answer was too long and was cut inside a tool call, so nothing was run. "
                  "Work in smaller pieces.");
        return;
    }
    if (is_reply && means_silence(ask, answer, text)) {
        message = message_of_text(ask->arena, ROLE_ASSISTANT, str_or(text, STR(SILENCE_TOKEN)));
        message.ending = ENDING_SILENT;
    } else if (is_reply && !unicode_trim(text).len && is_cut) {
        ask_again(ask, "the answer reached its limit on tokens while reasoning",
                  "You ran out of tokens while thinking. Think less, and answer.");
        return;
    } else if (is_reply && !unicode_trim(text).len &&
               (!ask->attempt.nudged || !has_earlier_reply(ask))) {
        ask_again(ask, "the answer is empty", "Your answer was empty. Write your reply now.");
        return;
    }
    make_portable(ask, &message);
    ask->done(ask, &(struct ask_result){.message = message});
}

void ask_count_call(struct ask *ask, const struct answer *answer)
{
    ask->completion = NULL;
    ask->usage.input += answer->usage.input;
    ask->usage.cached += answer->usage.cached;
    ask->usage.output += answer->usage.output;
}

static void on_answer(void *context, const struct answer *answer, const struct failure *failure)
{
    struct ask *ask = context;
    ask_count_call(ask, answer);
    if (failure->kind != FAILURE_NONE) {
        on_failure(ask, failure);
        return;
    }
    ask_learn_from_answer(ask);
    take_answer(ask, answer);
}

struct completion_order ask_order(struct ask *ask,
                                  void (*on_done)(void *ask, const struct answer *answer,
                                                  const struct failure *failure))
{
    struct endpoint_key *key = endpoint_key(ask->endpoint);
    ask->attempt.edition = ask->endpoint->edition;
    ask->shown_now = false;
    ask->attempt.key = key;
    ask->attempt.key_value = key ? key->value : STR("");
    return (struct completion_order){
        ask->worker->http,  ask->endpoint, key, ask->worker->launch.limits.reply_bytes,
        .on_done = on_done, .context = ask};
}

struct messages ask_turn(const struct ask *ask)
{
    uint32_t resets = ask->messages->items[0].role == ROLE_RESET;
    return (struct messages){ask->messages->items + resets, ask->messages->count - resets, 0};
}

/* A client's tool takes the place of the agent's own of that name. */
static struct tool_specs offer_tools(const struct ask *ask, struct arena *arena)
{
    struct tool_specs own =
        toolbox_offer(ask->worker->tools.toolbox, ask->request, &ask->endpoint->model, arena);
    if (!ask->request->client_tools.count)
        return own;
    struct tool_specs all = {0};
    VEC_EACH (tool, &own) {
        if (!client_tool_named(ask->request, tool->name) &&
            all.count + ask->request->client_tools.count < TOOLS_MAX_OFFERED)
            *VEC_PUSH(arena, &all) = *tool;
    }
    VEC_EACH (tool, &ask->request->client_tools)
        *VEC_PUSH(arena, &all) = *tool;
    return all;
}

/* Skills and tools follow their sources from step to step, unless the model has signed them. */
static struct tool_specs write_offer(struct ask *ask, struct buf *system, struct arena *arena)
{
    struct attempt *attempt = &ask->attempt;
    if (ask->endpoint->refuses_tools)
        return (struct tool_specs){0};
    if (attempt->has_offer) {
        buf_add(system, attempt->skills);
        return attempt->tools;
    }
    size_t start = system->len;
    toolbox_write_skills(ask->worker->tools.toolbox, ask->request, &ask->endpoint->model, system);
    struct tool_specs tools = offer_tools(ask, arena);
    if (ask->endpoint->model.quirks.binds_thinking) {
        attempt->has_offer = true;
        attempt->skills = arena_copy(ask->arena, str_skip(buf_str(system), start));
        VEC_EACH (tool, &tools)
            record_clone(&tool_spec_record, tool, ask->arena,
                         VEC_PUSH(ask->arena, &attempt->tools));
    }
    return tools;
}

static uint64_t hash_preamble(const struct model_request *request)
{
    uint64_t hash = hash_str(request->system, 0);
    VEC_EACH (tool, &request->tools)
        hash = hash_str(tool->parameters, hash_str(tool->description, hash_str(tool->name, hash)));
    return hash;
}

/* Requests that stand alone share their agent's. */
static struct str cache_key_of(const struct ask *ask, struct arena *arena)
{
    const struct model_quirks *quirks = &ask->endpoint->model.quirks;
    if (!quirks->cache_key && !quirks->session_headers)
        return STR("");
    struct str name =
        ask->request->one_off ? ask->worker->launch.manifest.id : ask->request->session;
    /* Salted, so that gateways which share an account do not share keys. */
    uint64_t salt = hash_str(ask->worker->state_dir, 0);
    return arena_printf(arena, "ocl-%016" PRIx64, hash_str(name, salt));
}

void ask_call_model(struct ask *ask)
{
    struct attempt *attempt = &ask->attempt;
    const struct turn_request *turn = ask->request;
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf system = {0};
    buf_add(&system, prompt_encoded(ask->history->prompt));
    struct tool_specs tools = write_offer(ask, &system, &arena);
    json_add_escaped(&system, turn->extra_prompt);
    buf_add(&system, turn->extra_prompt.len ? STR("\\n\\n") : STR(""));
    situation_write(&system, turn, ask->worker->launch.manifest.timezone);

    struct messages messages = ask_turn(ask);
    struct model_request request = {
        .model = &ask->endpoint->model,
        .system = buf_str(&system),
        .turn = {messages.items, messages.count, .current = true},
        .tools = tools,
        .must_answer = ask->must_answer,
        .max_tokens = endpoint_cap(ask->endpoint),
        .cache_key = cache_key_of(ask, &arena),
    };
    if (request.model->quirks.binds_thinking)
        attempt->preamble = hash_preamble(&request);
    if (ask_make_room(ask, request, &arena))
        return;
    attempt->sent_bytes = window_fit(&request, ask->history, attempt->max_bytes, &arena);
    /* Nothing more could be cut, so the same request would only be refused again. */
    if (attempt->refused_bytes && attempt->sent_bytes >= attempt->refused_bytes) {
        struct failure too_long = {FAILURE_OVERFLOW, .cause = STR("the message is too long")};
        ask_move_on(ask, attempt->suspected.kind ? &attempt->suspected : &too_long);
        return;
    }
    attempt->shortenable_bytes =
        ask->history->weight + (messages.count > 1 ? window_turn_bytes(&request) : 0);
    struct completion_order order = ask_order(ask, on_answer);
    order.on_text = turn->streaming == STREAMING_OFF ? NULL : on_text;
    ask->completion = completion_start(&order, &request);
}

static void on_facts(void *context, const struct answer *answer,
                     UNUSED const struct failure *failure)
{
    struct ask *ask = context;
    ask_count_call(ask, answer);
    ask->attempt.max_bytes = window_bytes(ask->endpoint);
    ask_prepare_history(ask);
}

static void begin_attempt(void *context)
{
    struct ask *ask = context;
    if (ask->endpoint->has_facts || ask->attempt.asked_for_facts) {
        ask_prepare_history(ask);
        return;
    }
    ask->attempt.asked_for_facts = true;
    struct completion_order order = ask_order(ask, on_facts);
    ask->completion = completion_learn_facts(&order);
}

static void try_next_model(struct ask *ask)
{
    int64_t wait_ms = 0;
    struct endpoint *endpoint = model_search_next(&ask->search, ask->arena, &wait_ms);
    if (!endpoint) {
        give_up(ask);
        return;
    }
    if (endpoint != ask->endpoint) {
        ask->endpoint = endpoint;
        ask->attempt = (struct attempt){.max_bytes = window_bytes(endpoint)};
    }
    ask->attempt.refused_bytes = 0;
    if (!wait_ms) {
        begin_attempt(ask);
        return;
    }
    if (!ask->wait.event)
        timer_init(&ask->wait, ask->worker->loop, begin_attempt, ask);
    timer_start(&ask->wait, wait_ms);
}

void ask_start(struct ask *ask, bool must_answer)
{
    ask->must_answer = must_answer;
    ask->attempt.nudged = false;
    ask->attempt.remedies = ask->attempt.resting_keys_tried = 0;
    if (!ask->prompt)
        ask->prompt = prompt_current(ask->worker->prompt, ask->request);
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
    if (ask->renewal)
        service_client_cancel(ask->worker->services, ask->renewal);
    ask->renewal = NULL;
    /* If the time went on an outage, a later try may do better. */
    struct failure failure = model_search_failure(&ask->search, ask->arena);
    enum prospect prospect = ask->wait.event && timer_running(&ask->wait) ? PROSPECT_GOOD
                             : failure_may_pass(&failure)                 ? PROSPECT_DOUBTFUL
                                                                          : PROSPECT_NONE;
    ask->done(ask, &(struct ask_result){
                       OUTCOME_TIMED_OUT, prospect,
                       .cause = STR("the turn ran out of time (gateway.limits.turn_timeout_ms)")});
}

void ask_release(struct ask *ask)
{
    timer_release(&ask->wait);
    history_free(ask->history);
    prompt_hold(&ask->prompt, NULL);
}
