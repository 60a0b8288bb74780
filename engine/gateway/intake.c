#include "engine/gateway/intake.h"

#include "engine/core/clock.h"
#include "engine/core/log.h"
#include "engine/gateway/dispatcher.h"
#include "engine/gateway/inbox.h"
#include "engine/gateway/rate_limit.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum { TURN_KEY_BYTES = 12, PRUNE_EVERY_MS = 60000, PRUNE_AGAIN_MS = 200, SPEAKER_MAX_BYTES = 80 };

struct intake {
    struct gateway *gateway;
    struct map pending; /* by event */
    struct rate_limit guests;
    struct timer prune;
};

/* A stored message that has no reply yet. */
struct pending {
    struct arena arena;
    struct intake *intake;
    struct job job;
    int64_t row;
    struct str event;
    struct str matched_by;
    VEC(struct intake_listener) listeners; /* the first, and those of its repeats */
};

/* A message on its way in, with what is known of it so far. */
struct arrival {
    struct arena arena;
    const struct inbound *message;
    const struct intake_listener *listener;
    struct str channel; /* both normalised */
    struct str account;
    struct inbox_entry entry;
};

#define LOG_ARRIVAL(arrival)                                                                       \
    LOG_STR("channel", (arrival)->channel), LOG_STR("account", (arrival)->account),                \
        LOG_STR("peer", (arrival)->message->where.peer.id),                                        \
        LOG_STR("sender", (arrival)->message->sender.id), LOG_STR("id", (arrival)->message->id)

static void end_pending(struct pending *pending, struct intake_result result)
{
    result.agent = pending->job.agent;
    result.session = pending->job.request.session;
    result.matched_by = pending->matched_by;
    map_remove(&pending->intake->pending, pending->event);
    VEC_EACH (listener, &pending->listeners)
        listener->on_result(listener->context, &result);
    arena_release(&pending->arena);
    free(pending);
}

static void on_delta(struct job *job, const struct turn_delta *delta)
{
    const struct intake_listener *first = CONTAINER_OF(job, struct pending, job)->listeners.items;
    first->on_delta(first->context, delta);
}

/* Nobody waits for this record: the reply is in the agent's store, where a replay would find it. */
static void on_result(struct job *job, const struct job_result *result)
{
    struct pending *pending = CONTAINER_OF(job, struct pending, job);
    const struct gateway *gateway = pending->intake->gateway;
    bool answered = result->outcome == OUTCOME_OK;
    if (answered)
        inbox_mark_answered(gateway->database, pending->row, result->text);
    else if (gateway->phase != GATEWAY_STOPPING)
        inbox_mark_set_aside(gateway->database, pending->row, result->text);
    end_pending(pending, (struct intake_result){
                             .verdict = answered ? INTAKE_ANSWERED : INTAKE_TURN_FAILED,
                             .text = result->text,
                             .outcome = result->outcome,
                         });
}

static void on_stored(void *context, const struct error *error)
{
    struct pending *pending = context;
    if (!error) {
        dispatcher_release(&pending->job);
        return;
    }
    log_error("message dropped", LOG_STR("session", pending->job.request.session),
              LOG_TEXT("reason", "it could not be stored"));
    dispatcher_withdraw(&pending->job);
    end_pending(pending, (struct intake_result){.verdict = INTAKE_BUSY,
                                                .text = STR("the message could not be stored")});
}

static struct pending *submit(struct intake *intake, const struct inbox_entry *entry, bool held)
{
    struct pending *pending = NEW(struct pending);
    pending->intake = intake;
    pending->row = entry->row;
    pending->event = arena_copy(&pending->arena, entry->event);
    pending->matched_by = arena_copy(&pending->arena, entry->matched_by);
    pending->job = (struct job){.agent = arena_copy(&pending->arena, entry->agent),
                                .held = held,
                                .on_delta = on_delta,
                                .on_result = on_result};
    record_clone(&turn_request_record, &entry->request, &pending->arena, &pending->job.request);
    if (pending->event.len)
        map_put(&intake->pending, pending->event, pending);
    dispatcher_submit(intake->gateway->dispatcher, &pending->job);
    return pending;
}

static void drop(const struct arrival *arrival, enum intake_verdict verdict, const char *reason,
                 uint32_t retry_after_s)
{
    log_warning("message dropped", LOG_ARRIVAL(arrival), LOG_TEXT("reason", reason));
    arrival->listener->on_result(arrival->listener->context,
                                 &(struct intake_result){.verdict = verdict,
                                                         .text = str_from(reason),
                                                         .retry_after_s = retry_after_s});
}

/* A key that no other combination of its parts can spell. */
static struct str make_key(struct arrival *arrival, struct str who, struct str what)
{
    AUTO(buf_release) struct buf key = {0};
    json_put_str(&key, NULL, arrival->channel);
    json_put_str(&key, NULL, arrival->account);
    json_put_str(&key, NULL, unicode_trim(who));
    json_put_str(&key, NULL, what);
    return arena_copy(&arrival->arena, buf_str(&key));
}

/* Returns whether the message was dealt with. */
static bool answer_repeat(struct intake *intake, struct arrival *arrival)
{
    struct str event = arrival->entry.event;
    struct pending *pending = map_get(&intake->pending, event);
    struct inbox_entry first = {0};
    struct error error;
    if (!pending &&
        !inbox_find_answered(intake->gateway->database, event, &arrival->arena, &first, &error)) {
        drop(arrival, INTAKE_BUSY, error.message, 0);
        return true;
    }
    if (!pending && !first.row)
        return false;
    log_info("message repeated", LOG_ARRIVAL(arrival));
    if (pending)
        *VEC_PUSH(&pending->arena, &pending->listeners) = *arrival->listener;
    else
        arrival->listener->on_result(arrival->listener->context,
                                     &(struct intake_result){.agent = first.agent,
                                                             .session = first.request.session,
                                                             .matched_by = first.matched_by,
                                                             .text = first.reply});
    return true;
}

/* A name is whatever its owner chose, so it is kept to a short single line. */
static struct str speaker_of(struct arrival *arrival)
{
    AUTO(buf_release) struct buf name = {0};
    struct str chosen = str_or(arrival->message->sender_name, arrival->message->sender.id);
    utf8_add_printable(&name, utf8_first_bytes(chosen, SPEAKER_MAX_BYTES));
    return arena_copy(&arrival->arena, buf_str(&name));
}

static void describe_turn(struct arrival *arrival, const struct route *route,
                          const struct admission *admission)
{
    const struct inbound *message = arrival->message;
    struct arena *arena = &arrival->arena;
    bool in_room = message->where.peer.kind != PEER_DIRECT;
    arrival->entry.matched_by = str_from(route->matched_by);
    arrival->entry.request = (struct turn_request){
        .session = {route->session_key, route->session_key_len},
        .turn = random_hex(arena, TURN_KEY_BYTES),
        .text = message->text,
        .speaker = in_room ? speaker_of(arrival) : STR(""),
        .images = message->images,
        .extra_prompt = admission->room_prompt,
        .trusted = route->trusted || (admission->listed && message->sender_verified),
        .to_room = in_room,
        .streaming = message->streaming,
        .withheld_tools = admission->withheld_tools,
        .why = route->binding.len
                   ? arena_printf(arena, "matched by %s, at %.*s, line %u", route->matched_by,
                                  STR_ARG(route->binding), route->line)
                   : STR("no binding matched, and it is the default agent"),
    };
}

static void assign_agent(struct arrival *arrival, const struct artifact *artifact, uint32_t agent)
{
    const struct inbound *message = arrival->message;
    struct strs by_sender =
        admission_sender_withheld(artifact, agent, &message->where, &message->sender);
    VEC_EACH (tool, &by_sender)
        strs_push(&arrival->arena, &arrival->entry.request.withheld_tools, *tool);
    arrival->entry.agent = artifact_agent_id(artifact, agent);
}

static void route_and_run(struct intake *intake, struct arrival *arrival,
                          const struct admission *admission)
{
    struct gateway *gateway = intake->gateway;
    struct inbox_entry *entry = &arrival->entry;
    struct route route;
    route_find(gateway->deployment->artifact, &arrival->message->where, &route);
    describe_turn(arrival, &route, admission);
    if (route.agent != NO_AGENT)
        assign_agent(arrival, gateway->deployment->artifact, route.agent);

    const char *refusal = dispatcher_refuses(
        gateway->dispatcher, &(struct job){.agent = entry->agent, .request = entry->request});
    uint32_t wait_s = refusal || entry->request.trusted
                          ? 0
                          : rate_limit_take(&intake->guests,
                                            make_key(arrival, arrival->message->sender.id, STR("")),
                                            gateway_limits(gateway)->guest_turns_per_minute);
    if (refusal) {
        drop(arrival, INTAKE_BUSY, refusal, 1);
    } else if (wait_s) {
        drop(arrival, INTAKE_RATE_LIMITED,
             "too many turns from this sender (gateway.limits.guest_turns_per_minute)", wait_s);
    } else if (route.agent == NO_AGENT) {
        const char *reason = "no-owner: no binding matches, and there is no default agent";
        inbox_add_set_aside(gateway->database, entry, reason);
        drop(arrival, INTAKE_NO_OWNER, reason, 0);
    } else {
        log_info("message routed", LOG_ARRIVAL(arrival), LOG_STR("agent", entry->agent),
                 LOG_STR("matchedBy", entry->matched_by), LOG_STR("binding", route.binding),
                 LOG_TEXT("trust", entry->request.trusted ? "trusted" : "guest"));
        inbox_add_pending(gateway->database, entry);
        struct pending *pending = submit(intake, entry, true);
        *VEC_PUSH(&pending->arena, &pending->listeners) = *arrival->listener;
        database_sync(gateway->database, on_stored, pending);
    }
}

void intake_submit(struct intake *intake, const struct inbound *message,
                   const struct intake_listener *listener)
{
    struct arrival arrival = {.message = message, .listener = listener};
    arrival.channel = unicode_fold(&arrival.arena, message->where.channel);
    arrival.account = route_account_id(&arrival.arena, message->where.account);
    if (message->id.len)
        arrival.entry.event = make_key(&arrival, message->where.peer.id, message->id);

    struct admission admission =
        admission_decide(intake->gateway->deployment->artifact, &message->where, &message->sender);
    if (admission.verdict != ADMISSION_ADMIT)
        drop(&arrival, INTAKE_NOT_ADMITTED, admission.reason, 0);
    else if (!message->id.len || !answer_repeat(intake, &arrival))
        route_and_run(intake, &arrival, &admission);
    arena_release(&arrival.arena);
}

static void recover(void *context, const struct inbox_entry *stored)
{
    struct intake *intake = context;
    struct inbox_entry entry = *stored;
    entry.request.replay = true;
    bool known =
        artifact_find_agent(intake->gateway->deployment->artifact, entry.agent) != NO_AGENT;
    log_info(known ? "message recovered" : "message set aside; its agent is gone",
             LOG_STR("agent", entry.agent), LOG_STR("session", entry.request.session));
    if (known)
        submit(intake, &entry, false);
    else
        inbox_mark_set_aside(intake->gateway->database, entry.row, STR("its agent is gone"));
}

bool intake_recover(struct intake *intake, struct error *error)
{
    return inbox_visit_pending(intake->gateway->database, recover, intake, error);
}

static void prune(void *context)
{
    struct intake *intake = context;
    int64_t kept_ms = (int64_t)gateway_limits(intake->gateway)->seen_id_seconds * 1000;
    bool more = inbox_prune(intake->gateway->database, clock_wall_ms() - kept_ms);
    timer_start(&intake->prune,
                more ? PRUNE_AGAIN_MS : (int64_t)size_min(PRUNE_EVERY_MS, (size_t)kept_ms));
}

struct intake *intake_new(struct gateway *gateway)
{
    struct intake *intake = NEW(struct intake);
    intake->gateway = gateway;
    timer_init(&intake->prune, gateway->loop, prune, intake);
    timer_start(&intake->prune, PRUNE_AGAIN_MS);
    return intake;
}

void intake_free(struct intake *intake)
{
    if (!intake)
        return;
    map_release(&intake->pending);
    rate_limit_release(&intake->guests);
    timer_release(&intake->prune);
    free(intake);
}
