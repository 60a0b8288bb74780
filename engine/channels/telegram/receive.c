/* Gets updates, by long polling or by webhook. The next poll's offset is the acknowledgement, so it
 * is sent only once the updates before it are on disk. */
#include "engine/channels/telegram/telegram.h"

#include "engine/net/http_server.h"
#include "engine/text/crypto.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

#define WANTED_UPDATES STR("[\"message\"]")

/* A server that answers an idle poll at once must not be asked in a tight loop. */
enum { IDLE_PAUSE_MS = 50 };

struct receiver {
    struct account *account;
    struct telegram_bot bot;
    struct timer timer;
    void (*next)(struct receiver *receiver); /* when the timer fires */
    int64_t offset;
    int64_t offset_once_stored;
    size_t storing;
    bool store_failed;
};

static void poll_updates(struct receiver *receiver);
static void remove_webhook(struct receiver *receiver);

static void on_timer(void *context)
{
    struct receiver *receiver = context;
    receiver->next(receiver);
}

static void after(struct receiver *receiver, int64_t wait_ms, void (*next)(struct receiver *))
{
    receiver->next = next;
    timer_start(&receiver->timer, wait_ms);
}

static void call(struct receiver *receiver, struct api_request *request, uint32_t extra_ms,
                 account_answered *answered)
{
    struct account *account = receiver->account;
    json_close_object(&request->body);
    account_call(account, request, account->host->limits->channel_timeout_ms + extra_ms, answered,
                 receiver);
}

/* If the call failed, says why and arranges for again to be called. */
static bool succeeded(struct receiver *receiver, struct http_call *http,
                      const struct http_result *result, struct json_object *body,
                      void (*again)(struct receiver *))
{
    struct account *account = receiver->account;
    struct str said = json_get_str(body, "description");
    if (!account->receiving || json_get_bool(body, "ok"))
        return account->receiving;
    /* An answer that is not JSON comes from a proxy on the way, and says nothing about the token.
     */
    if (body && (result->status == 401 || result->status == 404)) {
        account_off(account, "Telegram refused its botToken");
    } else if (result->status == 409 && !str_contains(said, STR("webhook"))) {
        after(receiver, account_down(account, 0, "another program is polling with this token"),
              again);
    } else if (result->failure) {
        after(receiver, account_down(account, 0, "%s", result->failure), again);
    } else {
        after(receiver,
              account_down(account, telegram_stated_wait_ms(http, body), "HTTP %ld: %s",
                           result->status, said.ptr),
              result->status == 409 ? remove_webhook : again);
    }
    return false;
}

static void on_stored(void *context, bool safe)
{
    struct receiver *receiver = context;
    receiver->store_failed |= !safe;
    if (--receiver->storing || !receiver->account->receiving)
        return;
    if (receiver->store_failed) {
        after(receiver, account_down(receiver->account, 0, "its messages cannot be stored"),
              poll_updates);
        return;
    }
    account_up(receiver->account);
    receiver->offset = receiver->offset_once_stored;
    poll_updates(receiver);
}

static void on_updates(void *context, struct http_call *http, const struct http_result *result,
                       struct json_object *body)
{
    struct receiver *receiver = context;
    if (!succeeded(receiver, http, result, body, poll_updates))
        return;
    struct json_object *updates = json_get(body, "result");
    if (!json_count(updates)) {
        account_up(receiver->account);
        /* After an idle week, ids start again anywhere, perhaps below an offset that was kept. */
        receiver->offset = 0;
        after(receiver, IDLE_PAUSE_MS, poll_updates);
        return;
    }
    receiver->store_failed = false;
    receiver->storing = 1;
    for (size_t i = 0; i < json_count(updates); i++) {
        AUTO(arena_release) struct arena arena = {0};
        struct inbound message;
        receiver->offset_once_stored =
            (uint32_t)json_get_int(json_at(updates, i), "update_id", 0) + 1LL;
        if (telegram_read_update(&receiver->bot, json_at(updates, i), &arena, &message)) {
            receiver->storing++;
            account_receive(receiver->account, &message, on_stored, receiver);
        }
    }
    on_stored(receiver, true);
}

static void poll_updates(struct receiver *receiver)
{
    const struct account *account = receiver->account;
    /* The first poll does not wait, so that the account's health is known at once. */
    uint32_t wait_s = account->health == ACCOUNT_UP ? account->host->limits->poll_seconds : 0;
    struct api_request request = {0};
    telegram_begin(account, "getUpdates", &request);
    json_put_int(&request.body, "timeout", wait_s);
    json_put_raw(&request.body, "allowed_updates", WANTED_UPDATES);
    if (receiver->offset)
        json_put_int(&request.body, "offset", receiver->offset);
    call(receiver, &request, wait_s * 1000, on_updates);
}

static void on_webhook_removed(void *receiver, struct http_call *http,
                               const struct http_result *result, struct json_object *body)
{
    if (succeeded(receiver, http, result, body, remove_webhook))
        poll_updates(receiver);
}

static void remove_webhook(struct receiver *receiver)
{
    struct api_request request = {0};
    telegram_begin(receiver->account, "deleteWebhook", &request);
    call(receiver, &request, 0, on_webhook_removed);
}

static void set_webhook(struct receiver *receiver);

static void on_webhook_set(void *context, struct http_call *http, const struct http_result *result,
                           struct json_object *body)
{
    struct receiver *receiver = context;
    if (succeeded(receiver, http, result, body, set_webhook))
        account_up(receiver->account);
}

static void set_webhook(struct receiver *receiver)
{
    if (!account_is_held(receiver->account)) {
        account_up(receiver->account);
        return;
    }
    struct api_request request = {0};
    telegram_begin(receiver->account, "setWebhook", &request);
    json_put_str(&request.body, "url", account_secret(receiver->account, "webhookUrl"));
    json_put_str(&request.body, "secret_token", account_secret(receiver->account, "webhookSecret"));
    json_put_raw(&request.body, "allowed_updates", WANTED_UPDATES);
    /* With more, one chat's messages could overtake each other. */
    json_put_int(&request.body, "max_connections", 1);
    call(receiver, &request, 0, on_webhook_set);
}

static void identify(struct receiver *receiver);

static void on_identified(void *context, struct http_call *http, const struct http_result *result,
                          struct json_object *body)
{
    struct receiver *receiver = context;
    struct account *account = receiver->account;
    if (!succeeded(receiver, http, result, body, identify))
        return;
    struct json_object *me = json_get(body, "result");
    receiver->bot = (struct telegram_bot){
        json_get_int(me, "id", -1), arena_copy(&account->arena, json_get_str(me, "username"))};
    (account->webhook_path.len ? set_webhook : poll_updates)(receiver);
}

static void identify(struct receiver *receiver)
{
    struct api_request request = {0};
    telegram_begin(receiver->account, "getMe", &request);
    call(receiver, &request, 0, on_identified);
}

bool telegram_prepare(struct account *account, struct error *error)
{
    bool by_webhook = account_secret(account, "webhookUrl").len;
    if (!account_require_secret(account, "botToken", error) ||
        (by_webhook && !account_require_secret(account, "webhookSecret", error)))
        return false;
    if (by_webhook)
        account->webhook_path = account->settings.options.webhook_path;
    return true;
}

void telegram_start(struct account *account)
{
    struct receiver *receiver = NEW(struct receiver);
    receiver->account = account;
    account->state = receiver;
    timer_init(&receiver->timer, account->host->loop, on_timer, receiver);
    after(receiver, 0, identify);
}

void telegram_on_held(struct account *account)
{
    struct receiver *receiver = account->state;
    if (receiver->bot.id && account->health != ACCOUNT_OFF)
        after(receiver, 0, set_webhook);
}

void telegram_stop(struct account *account)
{
    struct receiver *receiver = account->state;
    timer_release(&receiver->timer);
    free(receiver);
}

bool telegram_take_webhook(struct account *account, struct http_request *http)
{
    const struct receiver *receiver = account->state;
    if (account_refuse_unless_post(http))
        return true;
    if (!secret_matches(http_header(http, "X-Telegram-Bot-Api-Secret-Token"),
                        account_secret(account, "webhookSecret")))
        return false;
    struct error not_json;
    AUTO(json_release) struct json_object *update = json_parse(buf_str(&http->body), &not_json);
    struct inbound message;
    if (receiver->bot.id && telegram_read_update(&receiver->bot, update, &http->arena, &message))
        account_receive(account, &message, account_answer_webhook, http);
    else
        account_answer_webhook(http, receiver->bot.id != 0);
    return true;
}
