#include "engine/gateway/intake/intake.h"

#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/intake/inbox.h"
#include "engine/gateway/intake/pairing.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/os/rate_limit.h"
#include "engine/state/cluster/cluster.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum { SPEAKER_MAX_BYTES = 80 };

enum charge { CHARGE_BOT, CHARGE_GUEST, CHARGE_NOTICE, CHARGE_KEPT, CHARGE_COUNT };

static const char sender_is_full[] =
    "too much is waiting from this sender (gateway.limits.sender_queued_bytes)";

struct intake {
    struct intake_parts parts;
    struct rate_limit rates[CHARGE_COUNT];
    uint64_t fates[FATE_COUNT];
};

/* A message on its way in, with what is known of it so far. Whether it is a repeat is learnt last,
 * so what is decided before that has no effect until then, or is taken back. */
struct arrival {
    struct arena arena;
    struct intake *intake;
    const struct inbound *message; /* these three only until it is offered to the inbox */
    struct sender sender;
    struct admission admission;

    struct intake_listener listener; /* zero for a channel's */
    struct str channel;              /* both normalised */
    struct str account;
    struct str peer;
    struct str sender_id;
    struct str id;
    bool from_bot;
    struct str binding; /* where the one that won stands */
    struct inbox_entry entry;
    enum inbox_handling handling;
    struct intake_result refusal; /* unless it is to run */
    bool charged[CHARGE_COUNT];
    void (*stored)(void *context, bool safe);
    void *context;
};

#define LOG_ARRIVAL(arrival)                                                                       \
    LOG_STR("channel", (arrival)->channel), LOG_STR("account", (arrival)->account),                \
        LOG_STR("peer", (arrival)->peer), LOG_STR("sender", (arrival)->sender_id),                 \
        LOG_STR("id", (arrival)->id)

static bool has_caller(const struct arrival *arrival)
{
    return arrival->listener.on_result;
}

/* Returns false, for the step that refuses it. */
static bool refuse(struct arrival *arrival, enum intake_verdict verdict, const char *reason,
                   uint32_t retry_after_s)
{
    arrival->handling = INBOX_LEAVE_OUT;
    arrival->refusal = (struct intake_result){.verdict = verdict,
                                              .text = arena_copy(&arrival->arena, str_from(reason)),
                                              .retry_after_s = retry_after_s};
    return false;
}

static void report_refusal(const struct arrival *arrival)
{
    arrival->intake->fates[FATE_DROPPED]++;
    log_warning(arrival->refusal.verdict == INTAKE_BUSY ? "message not taken" : "message dropped",
                LOG_ARRIVAL(arrival), LOG_STR("reason", arrival->refusal.text));
    if (has_caller(arrival))
        arrival->listener.on_result(arrival->listener.context, &arrival->refusal);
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

/* A name is whatever its owner chose, so it is kept to a short single line. */
static struct str speaker_of(struct arrival *arrival)
{
    AUTO(buf_release) struct buf name = {0};
    struct str chosen = str_or(arrival->message->sender_name, arrival->sender.id);
    utf8_add_printable(&name, utf8_first_bytes(chosen, SPEAKER_MAX_BYTES));
    return arena_copy(&arrival->arena, buf_str(&name));
}

static bool admit(struct arrival *arrival)
{
    struct runtime *runtime = arrival->intake->parts.runtime;
    const struct inbound *message = arrival->message;
    const struct artifact *artifact = runtime->deployment->artifact;
    struct error error;
    /* It may have missed a pairing. */
    if (runtime->cluster && cluster_problem(runtime->cluster))
        return refuse(arrival, INTAKE_BUSY, cluster_problem(runtime->cluster), 1);
    if (!route_input_check(&message->where, &error))
        return refuse(arrival, INTAKE_NOT_ADMITTED, error.message, 0);
    if (message->from_bot && !message->bots_allowed)
        return refuse(arrival, INTAKE_NOT_ADMITTED, "it is from a bot (allowBots)", 0);

    arrival->admission = admission_decide(artifact, &message->where, &arrival->sender);
    if (arrival->admission.verdict == ADMISSION_PAIR) {
        struct pairing_party party = {message->reply_to, arrival->sender.id, speaker_of(arrival)};
        party.where.channel = arrival->channel;
        party.where.account = arrival->account;
        if (!pairing_is_approved(arrival->intake->parts.pairings, &party, &arrival->sender.paired,
                                 &error))
            return refuse(arrival, INTAKE_BUSY,
                          arena_copy(&arrival->arena, str_from(error.message)).ptr, 1);
        if (arrival->sender.paired)
            arrival->admission = admission_decide(artifact, &message->where, &arrival->sender);
        else
            pairing_offer(arrival->intake->parts.pairings, &party);
    }
    return arrival->admission.verdict == ADMISSION_ADMIT ||
           refuse(arrival, INTAKE_NOT_ADMITTED, arrival->admission.reason, 0);
}

static void assign_agent(struct arrival *arrival, const struct artifact *artifact, uint32_t agent)
{
    struct strs by_sender =
        admission_sender_withheld(artifact, agent, &arrival->message->where, &arrival->sender);
    VEC_EACH (tool, &by_sender)
        strs_push(&arrival->arena, &arrival->entry.request.withheld_tools, *tool);
    arrival->entry.agent = arena_copy(&arrival->arena, artifact_agent_id(artifact, agent));
}

struct str intake_session_key(struct arena *arena, const struct route *route,
                              const struct inbound *message)
{
    struct str key = {route->session_key, route->session_key_len};
    struct str thread = message->thread;
    if (message->must_be_alone && !str_ends_with(key, message->where.peer.id))
        thread = message->where.peer.id;
    return thread.len
               ? arena_printf(arena, "%s:thread:%s", key.ptr, unicode_fold(arena, thread).ptr)
               : arena_copy(arena, key);
}

static enum chat_type chat_type_of(const struct inbound *message)
{
    if (message->thread.len || message->where.parent.id.len)
        return CHAT_THREAD;
    return message->where.peer.kind == PEER_DIRECT ? CHAT_DIRECT : CHAT_GROUP;
}

static void route_message(struct arrival *arrival)
{
    const struct artifact *artifact = arrival->intake->parts.runtime->deployment->artifact;
    const struct inbound *message = arrival->message;
    struct arena *arena = &arrival->arena;
    struct route route;
    route_find(artifact, &message->where, &route);
    bool in_room = message->where.peer.kind != PEER_DIRECT;
    arrival->binding = arena_copy(arena, route.binding);
    arrival->entry.matched_by = str_from(route.matched_by);
    record_clone(&destination_record, &message->reply_to, arena, &arrival->entry.origin);
    arrival->entry.attachments = message->attachments;
    arrival->entry.request = (struct turn_request){
        .session = intake_session_key(arena, &route, message),
        .turn = job_new_turn_key(arena),
        .text = message->text,
        .speaker = in_room ? speaker_of(arrival) : STR(""),
        .sender_name = in_room ? STR("") : speaker_of(arrival),
        .via = arrival->channel,
        .extra_prompt = arrival->admission.room_prompt,
        .trusted = route.trusted || (arrival->admission.listed && message->sender_verified),
        .to_room = in_room,
        .reset_before_ms = reset_cutoff_ms(&artifact_settings(artifact)->resets, arrival->channel,
                                           chat_type_of(message), clock_wall_ms()),
        .streaming = message->streaming,
        .withheld_tools = arrival->admission.withheld_tools,
        .why = route.binding.len
                   ? arena_printf(arena, "matched by %s, at %.*s, line %u", route.matched_by,
                                  STR_ARG(route.binding), route.line)
                   : STR("no binding matched, and it is the default agent"),
    };
    if (route.agent != NO_AGENT)
        assign_agent(arrival, artifact, route.agent);
}

/* A channel cannot be told to try one conversation later, so its messages wait as long as there is
 * memory for them. */
static bool has_room(struct arrival *arrival)
{
    const struct dispatcher *dispatcher = arrival->intake->parts.dispatcher;
    const struct job job = {.agent = arrival->entry.agent, .request = arrival->entry.request};
    const char *refusal = has_caller(arrival) ? dispatcher_refuses(dispatcher, &job)
                                              : dispatcher_refuses_all(dispatcher);
    return !refusal || refuse(arrival, INTAKE_BUSY, refusal, 1);
}

/* Like rate_limit_take(). */
static uint32_t charge(struct arrival *arrival, enum charge kind, uint32_t most)
{
    uint32_t wait_s = rate_limit_take(&arrival->intake->rates[kind], arrival->entry.sender, most);
    arrival->charged[kind] = !wait_s;
    return wait_s;
}

/* For a repeat, and for a message that will come again. */
static void refund(struct arrival *arrival)
{
    for (size_t kind = 0; kind < CHARGE_COUNT; kind++) {
        if (arrival->charged[kind])
            rate_limit_give_back(&arrival->intake->rates[kind], arrival->entry.sender);
        arrival->charged[kind] = false;
    }
}

/* A caller who is told to wait still has the message. */
static bool is_worth_keeping(const struct arrival *arrival, enum intake_verdict verdict)
{
    return !has_caller(arrival) || verdict != INTAKE_RATE_LIMITED;
}

static bool set_aside(struct arrival *arrival, enum intake_verdict verdict, const char *reason,
                      uint32_t retry_after_s)
{
    refuse(arrival, verdict, reason, retry_after_s);
    if (!is_worth_keeping(arrival, verdict))
        return false;
    if (charge(arrival, CHARGE_KEPT,
               runtime_limits(arrival->intake->parts.runtime)->set_aside_per_day))
        arrival->refusal.text = arena_printf(
            &arrival->arena, "%s; it is not kept (gateway.limits.set_aside_per_day)", reason);
    else
        arrival->handling = INBOX_SET_ASIDE;
    return false;
}

static bool slow_down(struct arrival *arrival, const char *reason, uint32_t retry_after_s)
{
    if (!has_caller(arrival) && !arrival->from_bot)
        charge(arrival, CHARGE_NOTICE, 1);
    return set_aside(arrival, INTAKE_RATE_LIMITED, reason, retry_after_s);
}

/* Only the inbox knows how much of a sender's is waiting, so it is told beforehand what
 * slow_down() would do. */
static enum inbox_handling handling_past_share(struct arrival *arrival)
{
    struct intake *intake = arrival->intake;
    return is_worth_keeping(arrival, INTAKE_RATE_LIMITED) &&
                   rate_limit_allows(&intake->rates[CHARGE_KEPT], arrival->entry.sender,
                                     runtime_limits(intake->parts.runtime)->set_aside_per_day)
               ? INBOX_SET_ASIDE
               : INBOX_LEAVE_OUT;
}

static bool is_within_rates(struct arrival *arrival)
{
    const struct limits *limits = runtime_limits(arrival->intake->parts.runtime);
    if (arrival->from_bot && charge(arrival, CHARGE_BOT, limits->bot_turns_per_hour))
        return slow_down(arrival,
                         "too many turns from this bot (gateway.limits.bot_turns_per_hour)", 0);
    uint32_t wait_s = arrival->entry.request.trusted
                          ? 0
                          : charge(arrival, CHARGE_GUEST, limits->guest_turns_per_minute);
    return !wait_s ||
           slow_down(arrival,
                     "too many turns from this sender (gateway.limits.guest_turns_per_minute)",
                     wait_s);
}

static bool may_be_answered(struct arrival *arrival)
{
    static const struct str kinds[] = {[PEER_DIRECT] = STR_INIT("direct"),
                                       [PEER_GROUP] = STR_INIT("group"),
                                       [PEER_CHANNEL] = STR_INIT("channel")};
    return send_policy_allows(&arrival->intake->parts.runtime->deployment->settings->send_policy,
                              arrival->channel, kinds[arrival->message->where.peer.kind],
                              arrival->entry.request.session) ||
           refuse(arrival, INTAKE_NOT_ADMITTED,
                  "session.sendPolicy denies replies in this conversation", 0);
}

static void on_handled(void *context, enum inbox_finding finding, const struct error *error)
{
    struct arrival *arrival = context;
    const struct inbox_entry *entry = &arrival->entry;
    bool repeat = finding == INBOX_REPEAT;
    if (finding != INBOX_NEW || error)
        refund(arrival);
    if (finding == INBOX_PAST_SHARE)
        slow_down(arrival, sender_is_full, 1);
    if (error)
        refuse(arrival, INTAKE_BUSY, error->message, 1);
    if (repeat) {
        arrival->refusal = (struct intake_result){0};
        arrival->intake->fates[FATE_REPEATED]++;
        log_info("message repeated", LOG_ARRIVAL(arrival));
    } else if (arrival->handling == INBOX_RUN) {
        arrival->intake->fates[FATE_ROUTED]++;
        log_info("message routed", LOG_ARRIVAL(arrival), LOG_STR("agent", entry->agent),
                 LOG_STR("matchedBy", entry->matched_by), LOG_STR("binding", arrival->binding),
                 LOG_TEXT("trust", entry->request.trusted ? "trusted" : "guest"));
    } else {
        report_refusal(arrival);
    }
    if (arrival->charged[CHARGE_NOTICE])
        outbox_add(
            arrival->intake->parts.outbox, job_new_turn_key(&arrival->arena), &entry->origin,
            STR("That is too many messages at once. Please wait a minute, and send it again."));
}

static void route_and_offer(struct arrival *arrival)
{
    struct inbox *inbox = arrival->intake->parts.inbox;
    if (arrival->id.len)
        arrival->entry.event = make_key(arrival, arrival->peer, arrival->id);
    arrival->entry.sender = make_key(arrival, arrival->sender_id, STR(""));
    route_message(arrival);
    if (may_be_answered(arrival) && has_room(arrival) && is_within_rates(arrival) &&
        !arrival->entry.agent.len)
        set_aside(arrival, INTAKE_NO_OWNER,
                  "no-owner: no binding matches, and there is no default agent", 0);
    inbox->offer(inbox, &(struct inbox_offer){
                            &arrival->entry, arrival->handling, handling_past_share(arrival),
                            str_or(arrival->refusal.text, str_from(sender_is_full)),
                            has_caller(arrival) ? &arrival->listener : NULL, on_handled, arrival});
}

static void on_committed(void *context, const struct error *error)
{
    struct arrival *arrival = context;
    if (error)
        refund(arrival);
    if (arrival->stored)
        arrival->stored(arrival->context, !error && arrival->refusal.verdict != INTAKE_BUSY);
    arena_release(&arrival->arena);
    free(arrival);
}

static void take(struct arrival start)
{
    struct arrival *arrival = NEW(struct arrival);
    *arrival = start;
    struct arena *arena = &arrival->arena;
    const struct inbound *message = arrival->message;
    arrival->sender = message->sender;
    arrival->channel = arena_copy(arena, unicode_fold(arena, message->where.channel));
    arrival->account = arena_copy(arena, route_account_id(arena, message->where.account));
    arrival->peer = arena_copy(arena, message->where.peer.id);
    arrival->sender_id = arena_copy(arena, message->sender.id);
    arrival->from_bot = message->from_bot;
    arrival->id = arena_copy(arena, message->id);
    if (admit(arrival))
        route_and_offer(arrival);
    else
        report_refusal(arrival);
    runtime_sync(arrival->intake->parts.runtime, on_committed, arrival);
}

void intake_submit(struct intake *intake, const struct inbound *message,
                   const struct intake_listener *listener)
{
    take((struct arrival){.intake = intake, .message = message, .listener = *listener});
}

void intake_receive(void *intake, const struct inbound *message,
                    void (*stored)(void *context, bool safe), void *context)
{
    take((struct arrival){
        .intake = intake, .message = message, .stored = stored, .context = context});
}

uint64_t intake_count(const struct intake *intake, enum intake_fate fate)
{
    return intake->fates[fate];
}

struct intake *intake_new(struct intake_parts parts)
{
    struct intake *intake = NEW(struct intake);
    intake->parts = parts;
    intake->rates[CHARGE_BOT].window_ms = RATE_HOUR_MS;
    intake->rates[CHARGE_GUEST].window_ms = RATE_MINUTE_MS;
    intake->rates[CHARGE_NOTICE].window_ms = RATE_MINUTE_MS;
    intake->rates[CHARGE_KEPT].window_ms = RATE_DAY_MS;
    return intake;
}

void intake_free(struct intake *intake)
{
    if (!intake)
        return;
    for (size_t kind = 0; kind < CHARGE_COUNT; kind++)
        rate_limit_release(&intake->rates[kind]);
    free(intake);
}
