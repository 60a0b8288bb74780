#include "engine/channels/lane.h"

#include "engine/channels/accounts.h"
#include "engine/channels/outbox_backend.h"
#include "engine/core/backoff.h"
#include "engine/core/clock.h"
#include "engine/core/log.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"

#include <inttypes.h>
#include <stdlib.h>

#define ANSWER_MAX_BYTES MIB
enum { MOST_UNANSWERED = 2 };

struct lane {
    struct arena arena;
    struct outbox *outbox;
    struct str key;
    struct destination to;
    struct timer timer;
    void (*next)(struct lane *lane); /* when the timer fires */
    bool failing;                    /* it waits after a failure */
    int64_t stated_until_ms;         /* the channel asked for this wait, so nothing shortens it */
    bool booked;                     /* it has waited for its turn among the account's sends */
    bool has_more;                   /* than the part that was read last, for all that it knows */
    bool withdrawn;                  /* the try was given up before it was made */
    unsigned failures;
    struct seat *seat; /* from a try until its result */
    struct outbox_part part;
    struct api_request request;
    struct http_call *call;
};

#define LOG_LANE(lane)                                                                             \
    LOG_STR("channel", (lane)->to.channel), LOG_STR("account", (lane)->to.account),                \
        LOG_STR("chat", (lane)->to.chat), LOG_INT("part", (lane)->part.id)

static void take_next_part(struct lane *lane);

static struct account *account_of(const struct lane *lane)
{
    return accounts_find(lane->outbox->gateway->accounts, lane->to.channel, lane->to.account);
}

/* Only a single node can tell that nobody has an account, and so set its replies aside. */
static bool is_ours(const struct gateway *gateway, const struct destination *to)
{
    const struct account *account = accounts_find(gateway->accounts, to->channel, to->account);
    return account ? seat_is_held(account->seat) : !gateway->cluster && !gateway->options->offline;
}

static int64_t paced(const struct lane *lane, uint32_t interval_ms)
{
    return (int64_t)interval_ms * gateway_limits(lane->outbox->gateway)->send_pace_percent / 100;
}

static void after(struct lane *lane, int64_t wait_ms, void (*next)(struct lane *lane))
{
    int64_t stated_ms = lane->stated_until_ms - clock_steady_ms();
    lane->next = next;
    timer_start(&lane->timer, wait_ms > stated_ms ? wait_ms : stated_ms);
}

static void after_failure(struct lane *lane, void (*next)(struct lane *lane))
{
    lane->failing = true;
    after(lane,
          backoff_ms(gateway_limits(lane->outbox->gateway)->channel_backoff_ms, lane->failures++),
          next);
}

static void on_timer(void *context)
{
    struct lane *lane = context;
    if (lane->stated_until_ms > clock_steady_ms()) {
        after(lane, 0, lane->next);
        return;
    }
    lane->failing = false;
    lane->next(lane);
}

static void free_lane(struct lane *lane)
{
    http_call_cancel(lane->call);
    timer_release(&lane->timer);
    api_request_release(&lane->request);
    arena_release(&lane->part.arena);
    arena_release(&lane->arena);
    free(lane);
}

static void record_result(struct lane *lane);

static void on_result_recorded(void *context, const struct error *error)
{
    struct lane *lane = context;
    const struct channel *channel = channel_find(lane->to.channel);
    enum send_verdict verdict = lane->part.result.verdict;
    lane->has_more |= verdict != SEND_CONFIRMED && verdict != SEND_REFUSED;
    if (error || (verdict == SEND_RETRY && !lane->withdrawn)) {
        after_failure(lane, error ? record_result : take_next_part);
        return;
    }
    lane->failures = 0;
    after(lane,
          verdict == SEND_CONFIRMED ? paced(lane, channel->chat_interval_ms(lane->to.chat)) : 0,
          take_next_part);
}

/* Nothing more is sent to the chat until this is stored, or a confirmed part could repeat. */
static void record_result(struct lane *lane)
{
    struct outbox *outbox = lane->outbox;
    const struct send_result *result = &lane->part.result;
    outbox->backend->record_result(outbox, &lane->part);
    if (result->verdict == SEND_MOVED)
        lanes_kick(&outbox->lanes, &(struct destination){lane->to.channel, lane->to.account,
                                                         .chat = result->moved_to});
    gateway_sync(outbox->gateway, on_result_recorded, lane);
    if (lane->seat)
        seat_end_send(lane->seat);
    lane->seat = NULL;
}

/* Takes back a try that may have been recorded, but was not made. */
static void withdraw(struct lane *lane)
{
    lane->withdrawn = true;
    lane->part.result =
        (struct send_result){.verdict = SEND_RETRY, .reason = STR("its send was called off")};
    record_result(lane);
}

static void conclude(struct lane *lane, struct send_result result)
{
    bool goes_nowhere = (result.verdict == SEND_RETRY_PLAIN && lane->part.message.plain) ||
                        (result.verdict == SEND_MOVED && str_eq(result.moved_to, lane->to.chat));
    if (goes_nowhere)
        result.verdict = SEND_REFUSED;
    result.reason =
        arena_copy(&lane->part.arena, result.verdict == SEND_CONFIRMED ? STR("") : result.reason);
    result.moved_to = arena_copy(&lane->part.arena, result.moved_to);
    if (result.verdict == SEND_REFUSED)
        log_error("reply set aside", LOG_LANE(lane), LOG_STR("reason", result.reason));
    else if (result.verdict == SEND_MOVED && str_starts_with(lane->to.chat, STR("user:")))
        log_info("direct chat found", LOG_LANE(lane), LOG_STR("new", result.moved_to));
    else if (result.verdict == SEND_MOVED)
        log_warning("the chat has a new id; change the bindings that name the old one",
                    LOG_LANE(lane), LOG_STR("new", result.moved_to));
    else if (result.verdict != SEND_CONFIRMED && lane->failures == 0)
        log_warning("reply delayed", LOG_LANE(lane), LOG_STR("reason", result.reason));
    lane->part.result = result;
    record_result(lane);
}

static void conclude_with(struct lane *lane, enum send_verdict verdict, const char *reason)
{
    conclude(lane, (struct send_result){.verdict = verdict, .reason = str_from(reason)});
}

static void on_answer(void *context, struct http_call *call, const struct http_result *answer)
{
    struct lane *lane = context;
    struct account *account = account_of(lane);
    lane->call = NULL;
    if (!answer->status || (answer->failure && answer->status < 300)) {
        lane->part.may_have_arrived = answer->sent;
        conclude_with(lane, SEND_RETRY, answer->failure ? answer->failure : "no answer");
        return;
    }
    AUTO(arena_release) struct arena arena = {0};
    struct error not_json;
    AUTO(json_release) struct json_object *body = json_parse(answer->body, &not_json);
    struct send_result result =
        channel_find(lane->to.channel)->judge_send(call, answer->status, body, &arena);
    result.reason = arena_printf(&arena, "HTTP %ld: %s", answer->status,
                                 account ? account_redact(account, &arena, result.reason).ptr : "");
    lane->stated_until_ms = result.wait_ms ? clock_steady_ms() + result.wait_ms + 1 : 0;
    if (account && result.wait_is_global && lane->stated_until_ms > account->paused_until_ms)
        account->paused_until_ms = lane->stated_until_ms;
    conclude(lane, result);
}

/* The lease may run out while a connection is made, or while the process is held up. */
static bool is_still_held(void *context)
{
    const struct lane *lane = context;
    return role_is_held(&lane->seat->role);
}

/* What broke one connection has probably broken the idle ones too, and a request that is written to
 * one of those would use up the last try. One that cannot connect does not. */
static void choose_connection(void *context, CURL *easy)
{
    const struct lane *lane = context;
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)(lane->part.unanswered > 0));
}

static void send_part(void *context, const struct error *error)
{
    struct lane *lane = context;
    const struct account *account = account_of(lane);
    if (error || lane->part.gone || !account || lane->outbox->gateway->phase == GATEWAY_STOPPING) {
        withdraw(lane);
        return;
    }
    AUTO(buf_release) struct buf text = {0};
    struct outgoing message = lane->part.message;
    (message.plain ? markup_render_plain : markup_render)(account->channel->markup,
                                                          lane->part.markdown, &text);
    message.text = buf_str(&text);
    message.nonce = arena_printf(&lane->part.arena, "%016" PRIx64,
                                 hash_str(lane->part.key, (uint64_t)lane->part.index));
    api_request_release(&lane->request);
    lane->request = (struct api_request){0};
    account->channel->request_send(account, &message, &lane->request);
    if (!lane->request.url.len) {
        conclude_with(lane, SEND_REFUSED, "that is not a chat id of this channel");
        return;
    }
    if (!seat_is_held(account->seat)) {
        withdraw(lane);
        return;
    }
    lane->call = account_start_call(
        account, &lane->request,
        (struct http_spec){.silence_ms = gateway_limits(lane->outbox->gateway)->channel_timeout_ms,
                           .max_body = ANSWER_MAX_BYTES,
                           .at_most_once = true,
                           .configure = choose_connection,
                           .may_send = is_still_held,
                           .on_done = on_answer,
                           .context = lane});
}

/* Each lane books its turn among the account's sends. Returns how long it has to wait. */
static int64_t book_try(struct lane *lane, struct account *account)
{
    int64_t now = clock_steady_ms();
    if (account->paused_until_ms > now) {
        lane->booked = false;
        return account->paused_until_ms - now;
    }
    int64_t turn = now;
    if (!lane->booked) {
        turn = account->next_send_ms > now ? account->next_send_ms : now;
        account->next_send_ms = turn + paced(lane, account->channel->account_interval_ms);
    }
    lane->booked = turn > now;
    return turn - now;
}

/* In a database the part may be in the open batch, and vanish if that fails. So its try is recorded
 * in the same batch, and after a wait it is read again. */
static void try_part(struct lane *lane, struct account *account)
{
    int64_t wait_ms = book_try(lane, account);
    if (wait_ms) {
        lane->has_more = true;
        after(lane, wait_ms, take_next_part);
        return;
    }
    lane->seat = account->seat;
    seat_begin_send(lane->seat);
    lane->outbox->backend->record_try(lane->outbox, &lane->part);
    gateway_sync(lane->outbox->gateway, send_part, lane);
}

static void on_part_read(struct outbox_part *part, const struct error *error)
{
    struct lane *lane = CONTAINER_OF(part, struct lane, part);
    const struct gateway *gateway = lane->outbox->gateway;
    struct account *account = account_of(lane);
    bool ours = is_ours(gateway, &lane->to);
    lane->has_more |= error || !ours || (part->id && !part->is_last);
    if (error)
        after_failure(lane, take_next_part);
    else if (!part->id || !ours)
        after(lane, 0, take_next_part);
    else if (part->age_ms > gateway_limits(gateway)->outbox_max_age_ms)
        conclude_with(lane, SEND_REFUSED, OUTBOX_EXPIRED);
    else if (part->unanswered >= MOST_UNANSWERED)
        conclude_with(lane, SEND_REFUSED,
                      "it was sent twice without an answer, and may have arrived");
    else if (!account)
        conclude_with(lane, SEND_REFUSED, "the config has no such account");
    else if (account->health == ACCOUNT_OFF)
        conclude_with(lane, SEND_RETRY, account->problem.ptr);
    else
        try_part(lane, account);
}

static bool has_work(const struct lane *lane)
{
    return lane->has_more && is_ours(lane->outbox->gateway, &lane->to);
}

static void take_next_part(struct lane *lane)
{
    if (!has_work(lane)) {
        map_remove(&lane->outbox->lanes.by_chat, lane->key);
        free_lane(lane);
        return;
    }
    arena_release(&lane->part.arena);
    lane->part = (struct outbox_part){.on_read = on_part_read, .message.to = lane->to};
    lane->has_more = lane->withdrawn = false;
    lane->outbox->backend->read_first(lane->outbox, &lane->part);
}

static struct lane *add_lane(struct lanes *lanes, struct str key, const struct destination *to)
{
    struct lane *lane = NEW(struct lane);
    lane->outbox = lanes->outbox;
    lane->key = arena_copy(&lane->arena, key);
    lane->to = (struct destination){.channel = arena_copy(&lane->arena, to->channel),
                                    .account = arena_copy(&lane->arena, to->account),
                                    .chat = arena_copy(&lane->arena, to->chat)};
    lane->next = take_next_part;
    map_put(&lanes->by_chat, lane->key, lane);
    timer_init(&lane->timer, lanes->outbox->gateway->loop, on_timer, lane);
    timer_soon(&lane->timer);
    return lane;
}

void lanes_kick(struct lanes *lanes, const struct destination *to)
{
    if (!is_ours(lanes->outbox->gateway, to))
        return;
    AUTO(buf_release) struct buf key = {0};
    buf_printf(&key, "%.*s/%.*s/%.*s", STR_ARG(to->channel), STR_ARG(to->account),
               STR_ARG(to->chat));
    struct lane *lane = map_get(&lanes->by_chat, buf_str(&key));
    (lane ? lane : add_lane(lanes, buf_str(&key), to))->has_more = true;
}

/* A request that has left is let finish: its confirmation may yet save the part a repeat. */
void lanes_halt(struct lanes *lanes)
{
    size_t cursor = 0;
    for (struct lane *lane; (lane = map_next(&lanes->by_chat, &cursor));) {
        if (lane->call && !http_call_is_sent(lane->call) && !role_is_held(&lane->seat->role)) {
            http_call_cancel(lane->call);
            lane->call = NULL;
            withdraw(lane);
        }
    }
}

void lanes_wake(struct lanes *lanes)
{
    size_t cursor = 0;
    for (struct lane *lane; (lane = map_next(&lanes->by_chat, &cursor));) {
        if (lane->failing)
            after(lane, 0, lane->next);
    }
}

bool lanes_busy(const struct lanes *lanes)
{
    size_t cursor = 0;
    for (const struct lane *lane; (lane = map_next(&lanes->by_chat, &cursor));) {
        bool only_pacing =
            timer_running(&lane->timer) && lane->next == take_next_part && !has_work(lane);
        if (!lane->failing && !only_pacing)
            return true;
    }
    return false;
}

void lanes_release(struct lanes *lanes)
{
    size_t cursor = 0;
    for (struct lane *lane; (lane = map_next(&lanes->by_chat, &cursor));)
        free_lane(lane);
    map_release(&lanes->by_chat);
}
