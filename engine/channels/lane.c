#include "engine/channels/lane.h"

#include "engine/channels/accounts.h"
#include "engine/core/backoff.h"
#include "engine/core/clock.h"
#include "engine/core/database.h"
#include "engine/core/log.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"

#include <inttypes.h>
#include <stdlib.h>

#define ANSWER_MAX_BYTES MIB
enum { MOST_UNANSWERED = 2 };

struct part {
    struct arena arena;
    int64_t id;     /* 0 for none */
    struct str key; /* of its reply */
    int64_t created_ms;
    int64_t unanswered; /* tries that may have been posted */
    struct outgoing message;
    struct str markdown;
    struct send_result result; /* of the try whose record is being written */
};

struct lane {
    struct arena arena;
    struct lanes *lanes;
    struct str key;
    struct destination to;
    struct timer timer;
    void (*next)(struct lane *lane); /* when the timer fires */
    bool failing;                    /* it waits after a failure */
    int64_t stated_until_ms;         /* the channel asked for this wait, so nothing shortens it */
    bool booked;                     /* it has waited for its turn among the account's sends */
    unsigned failures;
    struct part part;
    struct api_request request;
    struct http_call *call;
};

#define LOG_LANE(lane)                                                                             \
    LOG_STR("channel", (lane)->to.channel), LOG_STR("account", (lane)->to.account),                \
        LOG_STR("chat", (lane)->to.chat), LOG_INT("part", (lane)->part.id)

static void take_next_part(struct lane *lane);

static struct database *database_of(const struct lane *lane)
{
    return lane->lanes->gateway->database;
}

static struct account *account_of(const struct lane *lane)
{
    return accounts_find(lane->lanes->gateway->accounts, lane->to.channel, lane->to.account);
}

static int64_t paced(const struct lane *lane, uint32_t interval_ms)
{
    return (int64_t)interval_ms * gateway_limits(lane->lanes->gateway)->send_pace_percent / 100;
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
          backoff_ms(gateway_limits(lane->lanes->gateway)->channel_backoff_ms, lane->failures++),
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
    if (error || verdict == SEND_RETRY) {
        after_failure(lane, error ? record_result : take_next_part);
        return;
    }
    lane->failures = 0;
    after(lane,
          verdict == SEND_CONFIRMED ? paced(lane, channel->chat_interval_ms(lane->to.chat)) : 0,
          take_next_part);
}

/* Nothing more is sent to the chat until this is on disk, or a confirmed part could repeat. */
static void record_result(struct lane *lane)
{
    const struct part *part = &lane->part;
    const struct send_result *result = &part->result;
    static const struct str states[] = {
        [SEND_CONFIRMED] = STR_INIT("sent"),      [SEND_RETRY] = STR_INIT("pending"),
        [SEND_RETRY_PLAIN] = STR_INIT("pending"), [SEND_MOVED] = STR_INIT("pending"),
        [SEND_REFUSED] = STR_INIT("set-aside"),
    };
    database_write(database_of(lane),
                   "UPDATE outbox SET state = ?1, unanswered = ?2, plain = ?3, reason = ?4,"
                   " text = iif(?1 = 'sent', '', text) WHERE id = ?5 AND key = ?6",
                   SQL_ARGS(SQL_STR(states[result->verdict]), SQL_INT(part->unanswered),
                            SQL_INT(part->message.plain || result->verdict == SEND_RETRY_PLAIN),
                            SQL_STR_OR_NULL(result->reason), SQL_INT(part->id),
                            SQL_STR(part->key)));
    if (result->verdict == SEND_MOVED) {
        struct destination moved = {lane->to.channel, lane->to.account, .chat = result->moved_to};
        database_write(database_of(lane),
                       "UPDATE outbox SET chat = ?, reply_to = ''"
                       " WHERE channel = ? AND account = ? AND chat = ? AND state = 'pending'",
                       SQL_ARGS(SQL_STR(moved.chat), SQL_STR(lane->to.channel),
                                SQL_STR(lane->to.account), SQL_STR(lane->to.chat)));
        lanes_kick(lane->lanes, &moved);
    }
    database_sync(database_of(lane), on_result_recorded, lane);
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
        lane->part.unanswered += answer->sent;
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

static void send_part(void *context, const struct error *error)
{
    struct lane *lane = context;
    const struct account *account = account_of(lane);
    if (error) {
        after_failure(lane, take_next_part);
        return;
    }
    if (!account || lane->lanes->gateway->phase == GATEWAY_STOPPING) {
        conclude_with(lane, SEND_RETRY, "the account has stopped");
        return;
    }
    AUTO(buf_release) struct buf text = {0};
    struct outgoing message = lane->part.message;
    (message.plain ? markup_render_plain : markup_render)(account->channel->markup,
                                                          lane->part.markdown, &text);
    message.text = buf_str(&text);
    api_request_release(&lane->request);
    lane->request = (struct api_request){0};
    account->channel->request_send(account, &message, &lane->request);
    if (!lane->request.url.len) {
        conclude_with(lane, SEND_REFUSED, "that is not a chat id of this channel");
        return;
    }
    lane->call = account_start_call(
        account, &lane->request,
        (struct http_spec){.silence_ms = gateway_limits(lane->lanes->gateway)->channel_timeout_ms,
                           .max_body = ANSWER_MAX_BYTES,
                           .at_most_once = true,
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

/* The part may be in the open batch, and vanish if that fails. So its try is recorded in the same
 * batch, and after a wait it is read again. */
static void try_part(struct lane *lane, struct account *account)
{
    int64_t wait_ms = book_try(lane, account);
    if (wait_ms) {
        after(lane, wait_ms, take_next_part);
        return;
    }
    database_write(database_of(lane), "UPDATE outbox SET unanswered = unanswered + 1 WHERE id = ?",
                   SQL_ARGS(SQL_INT(lane->part.id)));
    database_sync(database_of(lane), send_part, lane);
}

static bool read_part(void *context, sqlite3_stmt *row)
{
    struct lane *lane = context;
    struct part *part = &lane->part;
    part->id = sqlite3_column_int64(row, 0);
    part->created_ms = sqlite3_column_int64(row, 1);
    part->unanswered = sqlite3_column_int64(row, 2);
    part->message = (struct outgoing){.to = lane->to, .plain = sqlite3_column_int(row, 3)};
    part->message.to.thread = database_column(row, 4, &part->arena);
    part->message.to.reply_to = database_column(row, 5, &part->arena);
    part->markdown = database_column(row, 6, &part->arena);
    part->key = database_column(row, 7, &part->arena);
    uint64_t nonce = hash_str(part->key, (uint64_t)part->id);
    part->message.nonce = arena_printf(&part->arena, "%016" PRIx64, nonce);
    return false;
}

static void take_next_part(struct lane *lane)
{
    const struct gateway *gateway = lane->lanes->gateway;
    struct account *account = account_of(lane);
    struct part *part = &lane->part;
    struct error error;
    arena_release(&part->arena);
    *part = (struct part){0};
    if (!database_read(
            database_of(lane),
            "SELECT id, created_ms, unanswered, plain, thread, reply_to, text, key"
            " FROM outbox WHERE channel = ? AND account = ? AND chat = ?"
            " AND state = 'pending' ORDER BY id LIMIT 1",
            SQL_ARGS(SQL_STR(lane->to.channel), SQL_STR(lane->to.account), SQL_STR(lane->to.chat)),
            read_part, lane, &error)) {
        after_failure(lane, take_next_part);
    } else if (!part->id || gateway->options->offline) {
        map_remove(&lane->lanes->by_chat, lane->key);
        free_lane(lane);
    } else if (clock_wall_ms() - part->created_ms > gateway_limits(gateway)->outbox_max_age_ms) {
        conclude_with(lane, SEND_REFUSED,
                      "expired: it waited longer than gateway.limits.outbox_max_age_ms");
    } else if (part->unanswered >= MOST_UNANSWERED) {
        conclude_with(lane, SEND_REFUSED,
                      "it was sent twice without an answer, and may have arrived");
    } else if (!account) {
        conclude_with(lane, SEND_REFUSED, "the config has no such account");
    } else if (account->health == ACCOUNT_OFF) {
        conclude_with(lane, SEND_RETRY, account->problem.ptr);
    } else {
        try_part(lane, account);
    }
}

void lanes_kick(struct lanes *lanes, const struct destination *to)
{
    AUTO(buf_release) struct buf key = {0};
    buf_printf(&key, "%.*s/%.*s/%.*s", STR_ARG(to->channel), STR_ARG(to->account),
               STR_ARG(to->chat));
    if (map_get(&lanes->by_chat, buf_str(&key)))
        return;
    struct lane *lane = NEW(struct lane);
    lane->lanes = lanes;
    lane->key = arena_copy(&lane->arena, buf_str(&key));
    lane->to = (struct destination){.channel = arena_copy(&lane->arena, to->channel),
                                    .account = arena_copy(&lane->arena, to->account),
                                    .chat = arena_copy(&lane->arena, to->chat)};
    lane->next = take_next_part;
    map_put(&lanes->by_chat, lane->key, lane);
    timer_init(&lane->timer, lanes->gateway->loop, on_timer, lane);
    timer_soon(&lane->timer);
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
            timer_running(&lane->timer) && lane->next == take_next_part &&
            !database_read_int(database_of(lane),
                               "SELECT 1 FROM outbox WHERE channel = ? AND account = ?"
                               " AND chat = ? AND state = 'pending'",
                               SQL_ARGS(SQL_STR(lane->to.channel), SQL_STR(lane->to.account),
                                        SQL_STR(lane->to.chat)));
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
