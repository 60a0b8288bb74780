#include "engine/gateway/intake/redis_inbox.h"

#include "engine/gateway/dispatch/queue.h"
#include "engine/gateway/intake/backlog.h"
#include "engine/gateway/intake/turn_row.h"
#include "engine/os/clock.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum { EXCERPT_CHARACTERS = 60 };

enum row_item { ROW_ID, ROW_WAITS, ROW_RECEIVED_MS, ROW_SESSION, ROW_REASON, ROW_TEXT };
enum turn_item {
    TURN_KEY,
    TURN_SESSION,
    TURN_NODE,
    TURN_SUSPENDED,
    TURN_AGENT,
    TURN_RECEIVED_MS,
    TURN_HALT
};

struct redis_inbox {
    struct inbox interface;
    struct runtime *runtime;
    struct queue *queue;
};

/* A listener, and the message that it waits for. */
struct sender_of_message {
    struct caller caller;
    struct arena arena;
    struct intake_listener listener;
    struct intake_result result;
};

struct offering {
    struct callers *callers;
    struct inbox_offer offer; /* without its entry and its listener */
    uint64_t caller;          /* 0 for none */
};

static struct runtime *runtime_of(struct inbox *inbox)
{
    return CONTAINER_OF(inbox, struct redis_inbox, interface)->runtime;
}

static struct sender_of_message *sender_of(struct caller *caller)
{
    return CONTAINER_OF(caller, struct sender_of_message, caller);
}

static void name_route(struct sender_of_message *sender, struct str agent, struct str session,
                       struct str matched_by)
{
    sender->result.agent = arena_copy(&sender->arena, agent);
    sender->result.session = arena_copy(&sender->arena, session);
    sender->result.matched_by = arena_copy(&sender->arena, matched_by);
}

static void free_sender(struct sender_of_message *sender)
{
    arena_release(&sender->arena);
    free(sender);
}

static void on_delta(struct caller *caller, const struct turn_delta *delta)
{
    const struct intake_listener *listener = &sender_of(caller)->listener;
    listener->on_delta(listener->context, delta);
}

static void on_result(struct caller *caller, enum outcome outcome, struct str body)
{
    struct sender_of_message *sender = sender_of(caller);
    sender->result.verdict = outcome == OUTCOME_OK ? INTAKE_ANSWERED : INTAKE_TURN_FAILED;
    sender->result.outcome = outcome;
    sender->result.text = body;
    sender->listener.on_result(sender->listener.context, &sender->result);
    free_sender(sender);
}

static void on_offered(void *context, const redisReply *verdict, const struct error *error)
{
    struct offering offering = *(struct offering *)context;
    free(context);
    struct error refusal;
    if (!error && !queue_took(verdict, &refusal))
        error = &refusal;
    struct str name = error ? STR("") : redis_text(redis_item(verdict, 0));
    bool answered = str_is(name, "answered");
    bool repeat = answered || str_is(name, "waiting");
    enum inbox_finding finding = str_is(name, "past-share") ? INBOX_PAST_SHARE : INBOX_NEW;
    bool runs = finding == INBOX_NEW && offering.offer.handling == INBOX_RUN;
    struct caller *caller = callers_find(offering.callers, offering.caller);
    /* Its result may have overtaken this reply, and then the listener must hear nothing more. */
    if (offering.caller && !caller) {
        offering.offer.on_handled(offering.offer.context,
                                  repeat || !runs ? INBOX_REPEAT : INBOX_NEW, NULL);
        return;
    }
    offering.offer.on_handled(offering.offer.context, repeat ? INBOX_REPEAT : finding, error);
    if (caller && repeat)
        name_route(sender_of(caller), redis_text(redis_item(verdict, 1)),
                   redis_text(redis_item(verdict, 2)), redis_text(redis_item(verdict, 3)));
    if (caller && answered) {
        callers_remove(offering.callers, caller);
        enum outcome outcome = outcome_named(redis_text(redis_item(verdict, 5)));
        on_result(caller, outcome,
                  outcome_is_halt(outcome) ? halt_cause(outcome)
                                           : redis_text(redis_item(verdict, 4)));
    } else if (caller && !repeat && (error || !runs)) {
        callers_remove(offering.callers, caller);
        free_sender(sender_of(caller));
    }
}

static struct str add_sender(struct offering *offering, const struct inbox_offer *offer,
                             struct arena *arena)
{
    const struct inbox_entry *entry = offer->entry;
    struct sender_of_message *sender = NEW(struct sender_of_message);
    sender->caller = (struct caller){
        .streaming = entry->request.streaming, .on_delta = on_delta, .on_result = on_result};
    sender->listener = *offer->listener;
    name_route(sender, entry->agent, entry->request.session, entry->matched_by);
    struct str address = callers_add(offering->callers, &sender->caller, arena);
    offering->caller = sender->caller.number;
    return address;
}

static struct job job_of(const struct inbox_entry *entry)
{
    return (struct job){
        .agent = entry->agent, .request = entry->request, .patient = entry->origin.channel.len};
}

void redis_inbox_call(struct cluster *cluster, const struct artifact *artifact,
                      const struct redis_inbox_order *order)
{
    static const struct str handlings[] = {[INBOX_RUN] = STR_INIT("run"),
                                           [INBOX_SET_ASIDE] = STR_INIT("set-aside"),
                                           [INBOX_LEAVE_OUT] = STR_INIT("leave-out")};
    const struct inbox_entry *entry = order->entry;
    struct job job = job_of(entry);
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf body = {0};
    if (order->handling != INBOX_LEAVE_OUT)
        inbox_entry_encode(&body, entry);
    struct strs args = {0};
    strs_push(&arena, &args, handlings[order->handling]);
    strs_push(&arena, &args, handlings[order->past_share]);
    strs_push(&arena, &args, NUMBER(artifact_settings(artifact)->limits.sender_queued_bytes));
    strs_push(&arena, &args, order->reason);
    strs_push(&arena, &args, NUMBER(limits_kept_ms(&artifact_settings(artifact)->limits)));
    queue_put_item(artifact, cluster,
                   &(struct queue_item){&job, "message", buf_str(&body), order->caller}, &arena,
                   &args);
    const struct named_value fields[] = {
        {STR("event"), entry->event},
        {STR("sender"), entry->sender},
        {STR("matchedBy"), entry->matched_by},
        {STR("streaming"), FLAG(entry->request.streaming != STREAMING_OFF)},
        {STR("replay"), FLAG(entry->request.replay)},
        {STR("halt"), entry->halt ? str_from(outcome_names[entry->halt]) : STR("")},
        {STR("callsUnstarted"), FLAG(entry->request.calls_unstarted)},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        strs_push(&arena, &args, fields[i].name);
        strs_push(&arena, &args, fields[i].value);
    }
    if (order->received_ms.len) {
        strs_push(&arena, &args, STR("received"));
        strs_push(&arena, &args, order->received_ms);
    }
    cluster_call(cluster, "inbox_offer", &args, order->replied, order->context);
}

static void offer(struct inbox *inbox, const struct inbox_offer *offer)
{
    const struct runtime *runtime = runtime_of(inbox);
    struct queue *queue = CONTAINER_OF(inbox, struct redis_inbox, interface)->queue;
    struct offering *offering = NEW(struct offering);
    *offering = (struct offering){&queue->callers, *offer, 0};
    AUTO(arena_release) struct arena arena = {0};
    struct str caller = offer->listener ? add_sender(offering, offer, &arena) : STR("");
    redis_inbox_call(runtime->cluster, runtime->deployment->artifact,
                     &(struct redis_inbox_order){offer->entry, offer->handling, offer->reason,
                                                 caller, on_offered, offering,
                                                 .past_share = offer->past_share});
    struct job job = job_of(offer->entry);
    if (offer->handling == INBOX_RUN)
        queue_note_item(queue, &job);
}

static bool conclude(UNUSED struct inbox *inbox, const struct inbox_conclusion *conclusion)
{
    return claim_finish(conclusion->claim, conclusion->outcome, conclusion->text);
}

static bool retry(struct inbox *inbox, int64_t id, size_t *count, UNUSED struct error *error)
{
    cluster_call(runtime_of(inbox)->cluster, "inbox_retry", WORDS(NUMBER(id)), cluster_keep_count,
                 count);
    return true;
}

struct halting {
    struct claims *claims;
    struct halt_tally *tally;
};

static void on_halted(void *context, const redisReply *reply, const struct error *error)
{
    struct halting halting = *(struct halting *)context;
    free(context);
    if (error)
        return;
    *halting.tally = (struct halt_tally){(size_t)redis_int(redis_item(reply, 0)),
                                         (size_t)redis_int(redis_item(reply, 1))};
    claims_report_ended(halting.claims, redis_item(reply, 2), NULL);
}

static bool halt(struct inbox *inbox, const struct halt_order *order, struct halt_tally *tally,
                 UNUSED struct error *error)
{
    const struct redis_inbox *self = CONTAINER_OF(inbox, struct redis_inbox, interface);
    struct halting *halting = NEW(struct halting);
    *halting = (struct halting){&self->queue->claims, tally};
    cluster_call(self->runtime->cluster,
                 order->outcome == OUTCOME_STOPPED ? "turns_stop" : "turns_suspend",
                 WORDS(order->turn, FLAG(order->all), halt_cause(order->outcome),
                       NUMBER(limits_kept_ms(runtime_limits(self->runtime)))),
                 on_halted, halting);
    return true;
}

static bool resume(struct inbox *inbox, struct str turn, size_t *count, UNUSED struct error *error)
{
    cluster_call(runtime_of(inbox)->cluster, "turns_resume", WORDS(turn), cluster_keep_count,
                 count);
    return true;
}

static void put_turn_rows(void *json, const redisReply *rows, const struct error *error)
{
    for (size_t i = 0; !error && i < rows->elements; i++) {
        const redisReply *row = rows->element[i];
        struct str node = redis_text(redis_item(row, TURN_NODE));
        turn_row_put(json, &(struct turn_row){
                               .turn = redis_text(redis_item(row, TURN_KEY)),
                               .agent = redis_text(redis_item(row, TURN_AGENT)),
                               .session = redis_text(redis_item(row, TURN_SESSION)),
                               .node = node,
                               .since_ms = redis_int(redis_item(row, TURN_RECEIVED_MS)),
                               .runs = node.len,
                               .is_suspended = redis_int(redis_item(row, TURN_SUSPENDED)),
                               .halt = outcome_named(redis_text(redis_item(row, TURN_HALT))),
                           });
    }
}

static bool put_turns(struct inbox *inbox, struct buf *json, UNUSED struct error *error)
{
    cluster_call(runtime_of(inbox)->cluster, "turns_list", NULL, put_turn_rows, json);
    return true;
}

static void put_rows(void *json, const redisReply *rows, const struct error *error)
{
    for (size_t i = 0; !error && i < rows->elements; i++) {
        const redisReply *row = rows->element[i];
        json_open_object(json, NULL);
        json_put_int(json, "id", redis_int(redis_item(row, ROW_ID)));
        json_put_str(json, "state",
                     redis_int(redis_item(row, ROW_WAITS)) ? STR("pending") : STR("set-aside"));
        json_put_str(json, "received", CLOCK_TEXT(redis_int(redis_item(row, ROW_RECEIVED_MS))));
        json_put_str(json, "session", redis_text(redis_item(row, ROW_SESSION)));
        json_put_str(json, "reason", redis_text(redis_item(row, ROW_REASON)));
        json_put_str(json, "text",
                     utf8_first_chars(redis_text(redis_item(row, ROW_TEXT)), EXCERPT_CHARACTERS));
        json_close_object(json);
    }
}

static bool put_list(struct inbox *inbox, struct buf *json, UNUSED struct error *error)
{
    cluster_call(runtime_of(inbox)->cluster, "inbox_list", NULL, put_rows, json);
    return true;
}

static void put_count_row(void *json, const redisReply *counts, const struct error *error)
{
    if (error)
        return;
    json_open_object(json, NULL);
    json_put_str(json, "queue", STR("inbox"));
    json_put_int(json, "waiting", redis_int(redis_item(counts, 0)));
    json_put_int(json, "setAside", redis_int(redis_item(counts, 1)));
    json_close_object(json);
}

static bool put_counts(struct inbox *inbox, struct buf *json, UNUSED struct error *error)
{
    cluster_call(runtime_of(inbox)->cluster, "inbox_counts", NULL, put_count_row, json);
    return true;
}

static bool take(void *backlog, const struct claimed_message *message)
{
    struct error error;
    AUTO(json_release) struct json_object *json = json_parse_object(message->body, &error);
    if (!json)
        return false;
    AUTO(arena_release) struct arena arena = {0};
    struct inbox_entry entry = {
        .agent = message->agent, .matched_by = message->matched_by, .request = message->request};
    inbox_entry_decode(&entry, json, &arena);
    backlog_adopt(backlog, &entry, message->claim);
    return true;
}

struct inbox *redis_inbox_open(struct runtime *runtime, struct backlog *backlog,
                               struct queue *queue)
{
    struct redis_inbox *inbox = ARENA_NEW(&runtime->arena, struct redis_inbox);
    *inbox = (struct redis_inbox){
        {offer, conclude, NULL, retry, halt, resume, put_turns, put_list, put_counts},
        runtime,
        queue};
    backlog_serve(backlog, &inbox->interface);
    queue->claims.messages = (struct message_taker){take, backlog};
    return &inbox->interface;
}
