#include "engine/gateway/intake.h"

#include "engine/channels/outbox.h"
#include "engine/core/clock.h"
#include "engine/core/log.h"
#include "engine/gateway/backlog.h"
#include "engine/gateway/dispatcher.h"
#include "engine/gateway/pairing.h"
#include "engine/gateway/rate_limit.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum { SPEAKER_MAX_BYTES = 80 };

struct intake {
    struct gateway *gateway;
    struct rate_limit guests;
    struct rate_limit notices; /* to guests who were limited */
    struct rate_limit bots;
    uint64_t fates[FATE_COUNT];
};

/* A message on its way in, with what is known of it so far. */
struct arrival {
    struct arena arena;
    struct intake *intake;
    const struct inbound *message;
    const struct intake_listener *listener; /* NULL for a channel's */
    struct str channel;                     /* both normalised */
    struct str account;
    struct sender sender;
    struct admission admission;
    struct inbox_entry entry;
    struct str earlier_turn;
    bool must_come_again;
};

#define LOG_ARRIVAL(arrival)                                                                       \
    LOG_STR("channel", (arrival)->channel), LOG_STR("account", (arrival)->account),                \
        LOG_STR("peer", (arrival)->message->where.peer.id),                                        \
        LOG_STR("sender", (arrival)->sender.id), LOG_STR("id", (arrival)->message->id)

static void tell_listener(const struct arrival *arrival, struct intake_result result)
{
    if (arrival->listener)
        arrival->listener->on_result(arrival->listener->context, &result);
}

/* Returns false, for the step that drops it. */
static bool drop(struct arrival *arrival, enum intake_verdict verdict, const char *reason,
                 uint32_t retry_after_s)
{
    arrival->must_come_again = verdict == INTAKE_BUSY;
    arrival->intake->fates[FATE_DROPPED]++;
    log_warning(arrival->must_come_again ? "message not taken" : "message dropped",
                LOG_ARRIVAL(arrival), LOG_TEXT("reason", reason));
    tell_listener(arrival, (struct intake_result){.verdict = verdict,
                                                  .text = str_from(reason),
                                                  .retry_after_s = retry_after_s});
    return false;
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
    struct gateway *gateway = arrival->intake->gateway;
    const struct inbound *message = arrival->message;
    const struct artifact *artifact = gateway->deployment->artifact;
    struct error error;
    if (!route_input_check(&message->where, &error))
        return drop(arrival, INTAKE_NOT_ADMITTED, error.message, 0);
    if (message->from_bot && !message->bots_allowed)
        return drop(arrival, INTAKE_NOT_ADMITTED, "it is from a bot (allowBots)", 0);

    arrival->admission = admission_decide(artifact, &message->where, &arrival->sender);
    if (arrival->admission.verdict == ADMISSION_PAIR) {
        struct pairing_party party = {message->reply_to, arrival->sender.id, speaker_of(arrival)};
        party.where.channel = arrival->channel;
        party.where.account = arrival->account;
        arrival->sender.paired = pairing_is_approved(gateway, &party);
        if (arrival->sender.paired)
            arrival->admission = admission_decide(artifact, &message->where, &arrival->sender);
        else
            pairing_offer(gateway, &party);
    }
    return arrival->admission.verdict == ADMISSION_ADMIT ||
           drop(arrival, INTAKE_NOT_ADMITTED, arrival->admission.reason, 0);
}

/* A caller may send a message that was set aside again; a channel only ever repeats itself. */
static bool is_new(struct arrival *arrival)
{
    const struct gateway *gateway = arrival->intake->gateway;
    if (!arrival->message->id.len)
        return true;
    struct str event = make_key(arrival, arrival->message->where.peer.id, arrival->message->id);
    arrival->entry.event = event;
    struct inbox_entry first = {0};
    struct error error;
    if (!backlog_join(gateway->backlog, event, arrival->listener)) {
        if (!inbox_find(gateway->database, event, !arrival->listener, &arrival->arena, &first,
                        &error))
            return drop(arrival, INTAKE_BUSY, error.message, 0);
        /* Its reply could not be recorded, so the same turn is run, to find it in the agent's
         * store. */
        if (arrival->listener && first.request.replay)
            arrival->earlier_turn = first.request.turn;
        if (!first.row || arrival->earlier_turn.len)
            return true;
    }
    arrival->intake->fates[FATE_REPEATED]++;
    log_info("message repeated", LOG_ARRIVAL(arrival));
    if (first.row)
        tell_listener(arrival, (struct intake_result){.agent = first.agent,
                                                      .session = first.request.session,
                                                      .matched_by = first.matched_by,
                                                      .text = first.reply});
    return false;
}

static void assign_agent(struct arrival *arrival, const struct artifact *artifact, uint32_t agent)
{
    struct strs by_sender =
        admission_sender_withheld(artifact, agent, &arrival->message->where, &arrival->sender);
    VEC_EACH (tool, &by_sender)
        strs_push(&arrival->arena, &arrival->entry.request.withheld_tools, *tool);
    arrival->entry.agent = artifact_agent_id(artifact, agent);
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

/* Returns where the winning binding stands. */
static struct str route_message(struct arrival *arrival)
{
    const struct artifact *artifact = arrival->intake->gateway->deployment->artifact;
    const struct inbound *message = arrival->message;
    struct arena *arena = &arrival->arena;
    struct route route;
    route_find(artifact, &message->where, &route);
    bool in_room = message->where.peer.kind != PEER_DIRECT;
    arrival->entry.matched_by = str_from(route.matched_by);
    arrival->entry.origin = message->reply_to;
    arrival->entry.attachments = message->attachments;
    arrival->entry.request = (struct turn_request){
        .session = intake_session_key(arena, &route, message),
        .turn = str_or(arrival->earlier_turn, job_new_turn_key(arena)),
        .replay = arrival->earlier_turn.len,
        .text = message->text,
        .speaker = in_room ? speaker_of(arrival) : STR(""),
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
    return route.binding;
}

/* A channel cannot be told to try one conversation later, so its messages wait as long as there is
 * memory for them. */
static bool has_room(struct arrival *arrival)
{
    const struct dispatcher *dispatcher = arrival->intake->gateway->dispatcher;
    const struct job job = {.agent = arrival->entry.agent, .request = arrival->entry.request};
    const char *refusal = arrival->listener ? dispatcher_refuses(dispatcher, &job)
                                            : dispatcher_refuses_all(dispatcher);
    return !refusal || drop(arrival, INTAKE_BUSY, refusal, 1);
}

static bool set_aside(struct arrival *arrival, enum intake_verdict verdict, const char *reason,
                      uint32_t retry_after_s)
{
    /* A caller who is told to wait still has the message. */
    if (!arrival->listener || verdict != INTAKE_RATE_LIMITED)
        inbox_add_set_aside(arrival->intake->gateway->database, &arrival->entry, reason);
    return drop(arrival, verdict, reason, retry_after_s);
}

struct charge {
    struct rate_limit *limit;
    struct str sender;
};

static void settle_charge(void *context, const struct error *error)
{
    struct charge *charge = context;
    if (error)
        rate_limit_give_back(charge->limit, charge->sender);
    str_free(&charge->sender);
    free(charge);
}

/* Like rate_limit_take(). A message whose commit fails comes again, and must not count twice. */
static uint32_t charge_sender(struct intake *intake, struct rate_limit *limit, struct str sender,
                              uint32_t most)
{
    uint32_t wait_s = rate_limit_take(limit, sender, most);
    if (!wait_s) {
        struct charge *charge = NEW(struct charge);
        *charge = (struct charge){limit, str_clone(sender)};
        database_sync(intake->gateway->database, settle_charge, charge);
    }
    return wait_s;
}

static bool is_within_rates(struct arrival *arrival)
{
    struct intake *intake = arrival->intake;
    const struct inbound *message = arrival->message;
    const struct limits *limits = gateway_limits(intake->gateway);
    struct str sender = make_key(arrival, arrival->sender.id, STR(""));
    if (message->from_bot &&
        charge_sender(intake, &intake->bots, sender, limits->bot_turns_per_hour))
        return set_aside(arrival, INTAKE_RATE_LIMITED,
                         "too many turns from this bot (gateway.limits.bot_turns_per_hour)", 0);
    uint32_t wait_s =
        arrival->entry.request.trusted
            ? 0
            : charge_sender(intake, &intake->guests, sender, limits->guest_turns_per_minute);
    if (!wait_s)
        return true;
    if (!arrival->listener && !message->from_bot &&
        !charge_sender(intake, &intake->notices, sender, 1))
        outbox_add(
            intake->gateway->outbox, job_new_turn_key(&arrival->arena), &message->reply_to,
            STR("That is too many messages at once. Please wait a minute, and send it again."));
    return set_aside(arrival, INTAKE_RATE_LIMITED,
                     "too many turns from this sender (gateway.limits.guest_turns_per_minute)",
                     wait_s);
}

static bool may_be_answered(struct arrival *arrival)
{
    static const struct str kinds[] = {[PEER_DIRECT] = STR_INIT("direct"),
                                       [PEER_GROUP] = STR_INIT("group"),
                                       [PEER_CHANNEL] = STR_INIT("channel")};
    return send_policy_allows(&arrival->intake->gateway->deployment->settings->send_policy,
                              arrival->channel, kinds[arrival->message->where.peer.kind],
                              arrival->entry.request.session) ||
           drop(arrival, INTAKE_NOT_ADMITTED,
                "session.sendPolicy denies replies in this conversation", 0);
}

static void route_and_store(struct arrival *arrival)
{
    const struct gateway *gateway = arrival->intake->gateway;
    struct inbox_entry *entry = &arrival->entry;
    struct str binding = route_message(arrival);
    if (!may_be_answered(arrival) || !has_room(arrival) || !is_within_rates(arrival))
        return;
    if (!entry->agent.len) {
        set_aside(arrival, INTAKE_NO_OWNER,
                  "no-owner: no binding matches, and there is no default agent", 0);
        return;
    }
    arrival->intake->fates[FATE_ROUTED]++;
    log_info("message routed", LOG_ARRIVAL(arrival), LOG_STR("agent", entry->agent),
             LOG_STR("matchedBy", entry->matched_by), LOG_STR("binding", binding),
             LOG_TEXT("trust", entry->request.trusted ? "trusted" : "guest"));
    inbox_add_pending(gateway->database, entry);
    backlog_add(gateway->backlog, entry, arrival->listener);
}

/* Returns false if the message must come again. */
static bool take(struct intake *intake, const struct inbound *message,
                 const struct intake_listener *listener)
{
    struct arrival arrival = {
        .intake = intake, .message = message, .listener = listener, .sender = message->sender};
    arrival.channel = unicode_fold(&arrival.arena, message->where.channel);
    arrival.account = route_account_id(&arrival.arena, message->where.account);
    if (admit(&arrival) && is_new(&arrival))
        route_and_store(&arrival);
    arena_release(&arrival.arena);
    return !arrival.must_come_again;
}

void intake_submit(struct intake *intake, const struct inbound *message,
                   const struct intake_listener *listener)
{
    take(intake, message, listener);
}

struct receipt {
    bool taken;
    void (*stored)(void *context, bool safe);
    void *context;
};

static void on_committed(void *context, const struct error *error)
{
    struct receipt *receipt = context;
    receipt->stored(receipt->context, receipt->taken && !error);
    free(receipt);
}

void intake_receive(struct intake *intake, const struct inbound *message,
                    void (*stored)(void *context, bool safe), void *context)
{
    struct receipt *receipt = NEW(struct receipt);
    *receipt = (struct receipt){take(intake, message, NULL), stored, context};
    database_sync(intake->gateway->database, on_committed, receipt);
}

uint64_t intake_count(const struct intake *intake, enum intake_fate fate)
{
    return intake->fates[fate];
}

struct intake *intake_new(struct gateway *gateway)
{
    struct intake *intake = NEW(struct intake);
    intake->gateway = gateway;
    intake->guests.window_ms = intake->notices.window_ms = RATE_MINUTE_MS;
    intake->bots.window_ms = RATE_HOUR_MS;
    return intake;
}

void intake_free(struct intake *intake)
{
    if (!intake)
        return;
    rate_limit_release(&intake->guests);
    rate_limit_release(&intake->notices);
    rate_limit_release(&intake->bots);
    free(intake);
}
