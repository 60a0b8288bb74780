#include "engine/gateway/delivery/send_queue.h"

#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox_backend.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"

#include <inttypes.h>
#include <stdlib.h>

#define ANSWER_MAX_BYTES MIB
enum { MOST_UNANSWERED = 2 };

struct send_queue {
    struct arena arena;
    struct outbox *outbox;
    struct str key;
    struct destination to;
    struct timer timer;
    void (*next)(struct send_queue *queue); /* when the timer fires */
    bool failing;                           /* it waits after a failure */
    int64_t stated_until_ms; /* the channel asked for this wait, so nothing shortens it */
    bool booked;             /* it has waited for its turn among the account's sends */
    bool has_more;           /* than the part that was read last, for all that it knows */
    bool withdrawn;          /* the try was given up before it was made */
    bool try_recorded;
    struct str found_chat; /* what the adapter last took to.chat to mean */
    unsigned failures;
    struct holder *holder; /* from a try's first request until its result */
    struct outbox_part part;
    struct send_exchange exchange;
    struct http_call *call;
};

#define LOG_QUEUE(queue)                                                                           \
    LOG_STR("channel", (queue)->to.channel), LOG_STR("account", (queue)->to.account),              \
        LOG_STR("chat", (queue)->to.chat), LOG_INT("part", (queue)->part.id)

static void take_next_part(struct send_queue *queue);
static void continue_try(struct send_queue *queue);

static struct account *account_of(const struct send_queue *queue)
{
    return accounts_find(queue->outbox->accounts, queue->to.channel, queue->to.account);
}

/* Only a single node can tell that nobody has an account, and so set its replies aside. */
static bool is_ours(const struct outbox *outbox, const struct destination *to)
{
    const struct runtime *runtime = outbox->runtime;
    const struct account *account = accounts_find(outbox->accounts, to->channel, to->account);
    return account ? holder_may_act(account->holder)
                   : !runtime->cluster && !runtime->options->offline;
}

static int64_t paced(const struct send_queue *queue, uint32_t interval_ms)
{
    return (int64_t)interval_ms * runtime_limits(queue->outbox->runtime)->send_pace_percent / 100;
}

static void after(struct send_queue *queue, int64_t wait_ms, void (*next)(struct send_queue *queue))
{
    int64_t stated_ms = queue->stated_until_ms - clock_steady_ms();
    queue->next = next;
    timer_start(&queue->timer, wait_ms > stated_ms ? wait_ms : stated_ms);
}

static void after_failure(struct send_queue *queue, void (*next)(struct send_queue *queue))
{
    queue->failing = true;
    after(queue,
          backoff_ms(runtime_limits(queue->outbox->runtime)->channel_backoff_ms, queue->failures++),
          next);
}

static void on_timer(void *context)
{
    struct send_queue *queue = context;
    if (queue->stated_until_ms > clock_steady_ms()) {
        after(queue, 0, queue->next);
        return;
    }
    queue->failing = false;
    queue->next(queue);
}

static void free_queue(struct send_queue *queue)
{
    http_call_cancel(queue->call);
    timer_release(&queue->timer);
    send_exchange_release(&queue->exchange);
    arena_release(&queue->part.arena);
    arena_release(&queue->arena);
    free(queue);
}

static void record_result(struct send_queue *queue);

static void on_result_recorded(void *context, const struct error *error)
{
    struct send_queue *queue = context;
    const struct channel *channel = channel_find(queue->to.channel);
    enum send_verdict verdict = queue->part.result.verdict;
    queue->has_more |= verdict != SEND_CONFIRMED && verdict != SEND_REFUSED;
    if (error || (verdict == SEND_RETRY && !queue->withdrawn)) {
        after_failure(queue, error ? record_result : take_next_part);
        return;
    }
    queue->failures = 0;
    after(queue,
          verdict == SEND_CONFIRMED ? paced(queue, channel->chat_interval_ms(queue->to.chat)) : 0,
          take_next_part);
}

/* Nothing more is sent to the chat until this is stored, or a confirmed part could repeat. */
static void record_result(struct send_queue *queue)
{
    struct outbox *outbox = queue->outbox;
    const struct send_result *result = &queue->part.result;
    outbox->backend->record_result(outbox, &queue->part);
    if (result->verdict == SEND_MOVED)
        send_queues_kick(
            &outbox->queues,
            &(struct destination){queue->to.channel, queue->to.account, .chat = result->moved_to});
    runtime_sync(outbox->runtime, on_result_recorded, queue);
    if (queue->holder)
        holder_end_send(queue->holder);
    queue->holder = NULL;
}

/* Takes back a try that may have been recorded, but was not made. */
static void withdraw(struct send_queue *queue)
{
    queue->withdrawn = true;
    queue->part.result =
        (struct send_result){.verdict = SEND_RETRY, .reason = STR("its send was called off")};
    record_result(queue);
}

/* Whether a verdict calls for another try that cannot help. A message's id does not move with its
 * chat. */
static bool goes_nowhere(const struct outbox_part *part, const struct send_result *result)
{
    if (result->verdict == SEND_MOVED)
        return part->delivery.kind != DELIVERY_POST ||
               str_eq(result->moved_to, part->delivery.to.chat);
    return result->verdict == SEND_RETRY_PLAIN && part->plain;
}

static void conclude(struct send_queue *queue, struct send_result result)
{
    struct arena *arena = &queue->part.arena;
    if (goes_nowhere(&queue->part, &result))
        result.verdict = SEND_REFUSED;
    bool confirmed = result.verdict == SEND_CONFIRMED;
    result.reason = arena_copy(arena, confirmed ? STR("") : result.reason);
    result.moved_to = arena_copy(arena, result.moved_to);
    result.message = arena_copy(arena, confirmed ? result.message : STR(""));
    result.posted_in = arena_copy(arena, confirmed ? result.posted_in : STR(""));
    if (result.verdict == SEND_REFUSED)
        log_error("reply set aside", LOG_QUEUE(queue), LOG_STR("reason", result.reason));
    else if (result.verdict == SEND_MOVED)
        log_warning("the chat has a new id; change the bindings that name the old one",
                    LOG_QUEUE(queue), LOG_STR("new", result.moved_to));
    else if (!confirmed && queue->failures == 0)
        log_warning("reply delayed", LOG_QUEUE(queue), LOG_STR("reason", result.reason));
    queue->part.result = result;
    record_result(queue);
}

static void conclude_with(struct send_queue *queue, enum send_verdict verdict, const char *reason)
{
    conclude(queue, (struct send_result){.verdict = verdict, .reason = str_from(reason)});
}

static void on_answer(void *context, struct http_call *call, const struct http_result *answer)
{
    struct send_queue *queue = context;
    struct account *account = account_of(queue);
    queue->call = NULL;
    if (!answer->status || (answer->failure && answer->status < 300)) {
        queue->part.may_have_arrived = answer->sent && !queue->exchange.request.prepares;
        conclude_with(queue, SEND_RETRY, answer->failure ? answer->failure : "no answer");
        return;
    }
    struct arena *arena = &queue->exchange.arena;
    struct error not_json;
    AUTO(json_release) struct json_object *body = json_parse(answer->body, &not_json);
    struct send_result result =
        channel_find(queue->to.channel)->judge_send(&queue->exchange, call, answer->status, body);
    result.reason = arena_printf(arena, "HTTP %ld: %s", answer->status,
                                 account ? account_redact(account, arena, result.reason).ptr : "");
    queue->stated_until_ms = result.wait_ms ? clock_steady_ms() + result.wait_ms + 1 : 0;
    if (account && result.wait_is_global && queue->stated_until_ms > account->paused_until_ms)
        account->paused_until_ms = queue->stated_until_ms;
    if (result.verdict == SEND_CONTINUE)
        after(queue, 0, continue_try);
    else
        conclude(queue, result);
}

/* The lease may run out while a connection is made, or while the process is held up. */
static bool is_still_held(void *context)
{
    const struct send_queue *queue = context;
    return role_is_held(&queue->holder->role);
}

/* What broke one connection has probably broken the idle ones too, and a request that is written to
 * one of those would use up the last try. One that cannot connect does not. */
static void choose_connection(void *context, CURL *easy)
{
    const struct send_queue *queue = context;
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)(queue->part.unanswered > 0));
}

static void send_request(void *context, const struct error *error)
{
    struct send_queue *queue = context;
    const struct runtime *runtime = queue->outbox->runtime;
    const struct account *account = account_of(queue);
    const struct api_request *request = &queue->exchange.request;
    if (error || queue->part.stale || !account || runtime->phase == PHASE_STOPPING ||
        !holder_may_act(account->holder)) {
        withdraw(queue);
        return;
    }
    queue->call = account_start_call(
        account, request,
        (struct http_spec){.silence_ms = runtime_limits(runtime)->channel_timeout_ms,
                           .max_body = ANSWER_MAX_BYTES,
                           .at_most_once = !request->prepares,
                           .configure = choose_connection,
                           .may_send = is_still_held,
                           .on_done = on_answer,
                           .context = queue});
}

/* Even a request that only prepares waits for the open batch, which may hold the part itself. */
static void make_request(struct send_queue *queue, const struct account *account)
{
    struct api_request *request = &queue->exchange.request;
    api_request_release(request);
    *request = (struct api_request){0};
    account->channel->request_send(account, &queue->exchange);
    if (!request->url.len) {
        conclude_with(queue, SEND_REFUSED,
                      queue->part.delivery.kind == DELIVERY_POST
                          ? "that is not a chat id of this channel"
                          : "this channel cannot make that change");
        return;
    }
    if (!request->prepares && !queue->try_recorded) {
        queue->try_recorded = true;
        queue->outbox->backend->record_try(queue->outbox, &queue->part);
    }
    runtime_sync(queue->outbox->runtime, send_request, queue);
}

/* Each request books its turn among the account's sends. Returns how long it has to wait. */
static int64_t book_try(struct send_queue *queue, struct account *account)
{
    int64_t now = clock_steady_ms();
    if (account->paused_until_ms > now) {
        queue->booked = false;
        return account->paused_until_ms - now;
    }
    int64_t turn = now;
    if (!queue->booked) {
        turn = account->next_send_ms > now ? account->next_send_ms : now;
        account->next_send_ms = turn + paced(queue, account->channel->account_interval_ms);
    }
    queue->booked = turn > now;
    return turn - now;
}

static void continue_try(struct send_queue *queue)
{
    struct account *account = account_of(queue);
    struct str chat = queue->exchange.delivery.to.chat;
    if (!str_eq(chat, queue->found_chat))
        queue->found_chat = arena_copy(&queue->arena, chat);
    if (!account || account->health == ACCOUNT_OFF) {
        withdraw(queue);
        return;
    }
    int64_t wait_ms = book_try(queue, account);
    if (wait_ms)
        after(queue, wait_ms, continue_try);
    else
        make_request(queue, account);
}

static void begin_exchange(struct send_queue *queue, const struct markup *markup)
{
    const struct outbox_part *part = &queue->part;
    struct send_exchange *exchange = &queue->exchange;
    send_exchange_release(exchange);
    *exchange = (struct send_exchange){.delivery = part->delivery, .plain = part->plain};
    exchange->delivery.to.chat = queue->found_chat;
    exchange->nonce =
        arena_printf(&exchange->arena, "%016" PRIx64, hash_str(part->key, (uint64_t)part->index));
    if (delivery_has_markdown(&part->delivery)) {
        AUTO(buf_release) struct buf text = {0};
        (part->plain ? markup_render_plain : markup_render)(markup, part->delivery.text, &text);
        exchange->delivery.text = arena_copy(&exchange->arena, buf_str(&text));
    }
}

/* In a database the part may be in the open batch, and vanish if that fails. So its first request
 * waits for that same batch, and after a wait it is read again. */
static void try_part(struct send_queue *queue, struct account *account)
{
    int64_t wait_ms = book_try(queue, account);
    if (wait_ms) {
        queue->has_more = true;
        after(queue, wait_ms, take_next_part);
        return;
    }
    queue->holder = account->holder;
    holder_begin_send(queue->holder);
    begin_exchange(queue, account->channel->markup);
    make_request(queue, account);
}

static void on_part_read(struct outbox_part *part, const struct error *error)
{
    struct send_queue *queue = CONTAINER_OF(part, struct send_queue, part);
    const struct runtime *runtime = queue->outbox->runtime;
    struct account *account = account_of(queue);
    bool ours = is_ours(queue->outbox, &queue->to);
    queue->has_more |= error || !ours || (part->id && !part->is_last);
    if (error)
        after_failure(queue, take_next_part);
    else if (!part->id || !ours)
        after(queue, 0, take_next_part);
    else if (part->age_ms > runtime_limits(runtime)->outbox_max_age_ms)
        conclude_with(queue, SEND_REFUSED, OUTBOX_EXPIRED);
    else if (part->unanswered >= MOST_UNANSWERED)
        conclude_with(queue, SEND_REFUSED,
                      "it was sent twice without an answer, and may have arrived");
    else if (!account)
        conclude_with(queue, SEND_REFUSED, "the config has no such account");
    else if (account->health == ACCOUNT_OFF)
        conclude_with(queue, SEND_RETRY, account->problem.ptr);
    else
        try_part(queue, account);
}

static bool has_work(const struct send_queue *queue)
{
    return queue->has_more && is_ours(queue->outbox, &queue->to);
}

static void take_next_part(struct send_queue *queue)
{
    if (!has_work(queue)) {
        map_remove(&queue->outbox->queues.by_chat, queue->key);
        free_queue(queue);
        return;
    }
    arena_release(&queue->part.arena);
    queue->part = (struct outbox_part){.on_read = on_part_read, .delivery.to = queue->to};
    queue->has_more = queue->withdrawn = queue->try_recorded = false;
    queue->outbox->backend->read_first(queue->outbox, &queue->part);
}

static struct send_queue *add_queue(struct send_queues *queues, struct str key,
                                    const struct destination *to)
{
    struct send_queue *queue = NEW(struct send_queue);
    queue->outbox = queues->outbox;
    queue->key = arena_copy(&queue->arena, key);
    queue->to = (struct destination){.channel = arena_copy(&queue->arena, to->channel),
                                     .account = arena_copy(&queue->arena, to->account),
                                     .chat = arena_copy(&queue->arena, to->chat)};
    queue->found_chat = queue->to.chat;
    queue->next = take_next_part;
    map_put(&queues->by_chat, queue->key, queue);
    timer_init(&queue->timer, queues->outbox->runtime->loop, on_timer, queue);
    timer_soon(&queue->timer);
    return queue;
}

void send_queues_kick(struct send_queues *queues, const struct destination *to)
{
    if (!is_ours(queues->outbox, to))
        return;
    AUTO(buf_release) struct buf key = {0};
    buf_printf(&key, "%.*s/%.*s/%.*s", STR_ARG(to->channel), STR_ARG(to->account),
               STR_ARG(to->chat));
    struct send_queue *queue = map_get(&queues->by_chat, buf_str(&key));
    (queue ? queue : add_queue(queues, buf_str(&key), to))->has_more = true;
}

/* A request that has left is let finish: its confirmation may yet save the part a repeat. */
void send_queues_halt(struct send_queues *queues)
{
    size_t cursor = 0;
    for (struct send_queue *queue; (queue = map_next(&queues->by_chat, &cursor));) {
        if (queue->call && !http_call_is_sent(queue->call) && !role_is_held(&queue->holder->role)) {
            http_call_cancel(queue->call);
            queue->call = NULL;
            withdraw(queue);
        }
    }
}

void send_queues_wake(struct send_queues *queues)
{
    size_t cursor = 0;
    for (struct send_queue *queue; (queue = map_next(&queues->by_chat, &cursor));) {
        if (queue->failing)
            after(queue, 0, queue->next);
    }
}

bool send_queues_busy(const struct send_queues *queues)
{
    size_t cursor = 0;
    for (const struct send_queue *queue; (queue = map_next(&queues->by_chat, &cursor));) {
        bool only_pacing =
            timer_running(&queue->timer) && queue->next == take_next_part && !has_work(queue);
        if (!queue->failing && !only_pacing)
            return true;
    }
    return false;
}

void send_queues_release(struct send_queues *queues)
{
    size_t cursor = 0;
    for (struct send_queue *queue; (queue = map_next(&queues->by_chat, &cursor));)
        free_queue(queue);
    map_release(&queues->by_chat);
}
