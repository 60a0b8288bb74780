/* The requests that carry deliveries, and the channel's row. */
#include "engine/channels/telegram/telegram.h"

#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

void telegram_begin(const struct account *account, const char *method, struct api_request *request)
{
    request->url = arena_printf(&request->arena, "%s/bot%s/%s", account->settings.api_root.ptr,
                                account_secret(account, "botToken").ptr, method);
    strs_push(&request->arena, &request->headers, STR("Content-Type: application/json"));
    json_open_object(&request->body, NULL);
}

int64_t telegram_stated_wait_ms(struct http_call *call, struct json_object *body)
{
    int64_t seconds = json_get_int(json_get(body, "parameters"), "retry_after", 0);
    return seconds > 0 && seconds < INT32_MAX ? seconds * 1000 : http_call_retry_after_ms(call);
}

static void put_number(struct buf *out, const char *key, struct str digits)
{
    uint64_t number = 0;
    if (str_to_uint(digits, INT64_MAX, &number))
        json_put_int(out, key, (int64_t)number);
}

/* A cron job or a tool names a topic as a binding does, "CHAT:topic:N". Returns the thread. */
static struct str put_chat(struct buf *out, const struct destination *to)
{
    struct str chat;
    struct str topic;
    str_cut(to->chat, ':', &chat, &topic);
    json_put_str(out, "chat_id", chat);
    return str_consume(&topic, STR("topic:")) ? topic : to->thread;
}

static void put_text(const struct account *account, const struct send_exchange *exchange,
                     struct buf *body)
{
    json_put_str(body, "text", exchange->delivery.text);
    if (!exchange->plain)
        json_put_str(body, "parse_mode", STR("HTML"));
    if (!account->settings.options.previews_links)
        json_put_raw(body, "link_preview_options", STR("{\"is_disabled\":true}"));
}

static void put_place(const struct account *account, struct str thread, struct str reply_to,
                      struct buf *body)
{
    /* Typing needs the General topic's id, and a send is refused with it. */
    if (!str_is(thread, TELEGRAM_GENERAL_TOPIC))
        put_number(body, "message_thread_id", thread);
    if (reply_to.len && account->settings.options.links_replies) {
        json_put_raw(body, "reply_parameters", STR("{\"allow_sending_without_reply\":true"));
        put_number(body, "message_id", reply_to);
        json_close_object(body);
    }
}

static void put_reaction(struct str emoji, struct buf *body)
{
    json_open_array(body, "reaction");
    json_open_object(body, NULL);
    json_put_str(body, "type", STR("emoji"));
    json_put_str(body, "emoji", emoji);
    json_close_object(body);
    json_close_array(body);
}

static void request_send(const struct account *account, struct send_exchange *exchange)
{
    static const char *const methods[] = {
        [DELIVERY_POST] = "sendMessage",
        [DELIVERY_EDIT] = "editMessageText",
        [DELIVERY_DELETE] = "deleteMessage",
        [DELIVERY_REACT] = "setMessageReaction",
    };
    const struct delivery *delivery = &exchange->delivery;
    struct buf *body = &exchange->request.body;
    telegram_begin(account, methods[delivery->kind], &exchange->request);
    struct str thread = put_chat(body, &delivery->to);
    if (delivery->kind == DELIVERY_POST)
        put_place(account, thread, delivery->to.reply_to, body);
    else
        put_number(body, "message_id", delivery->message);
    if (delivery_has_markdown(delivery))
        put_text(account, exchange, body);
    else if (delivery->kind == DELIVERY_REACT)
        put_reaction(delivery->text, body);
    json_close_object(body);
}

/* What a change is told when it is repeated. */
static bool is_done_already(struct str said)
{
    return str_contains(said, STR("message is not modified")) ||
           str_contains(said, STR("message to delete not found"));
}

static struct send_result judge_send(struct send_exchange *exchange, struct http_call *call,
                                     long status, struct json_object *body)
{
    struct send_result result = {
        .verdict = SEND_REFUSED,
        .reason = json_get_str(body, "description"),
        .moved_to = json_text(json_get(json_get(body, "parameters"), "migrate_to_chat_id")),
        .message = json_text(json_get(json_get(body, "result"), "message_id")),
        .wait_ms = telegram_stated_wait_ms(call, body),
    };
    struct str said = unicode_fold(&exchange->arena, result.reason);
    if (json_get_bool(body, "ok") || is_done_already(said))
        result.verdict = SEND_CONFIRMED;
    else if (!body || status == 401 || status == 429 || status >= 500)
        result.verdict = SEND_RETRY;
    else if (result.moved_to.len)
        result.verdict = SEND_MOVED;
    else if (str_contains(said, STR("can't parse entities")) || str_contains(said, STR("empty")))
        result.verdict = SEND_RETRY_PLAIN;
    return result;
}

/* One a second in a chat and twenty a minute in a group, whose id is negative. */
static uint32_t chat_interval_ms(struct str chat)
{
    return str_starts_with(chat, STR("-")) ? 3000 : 1000;
}

static void request_typing(const struct account *account, const struct destination *to,
                           struct api_request *request)
{
    telegram_begin(account, "sendChatAction", request);
    put_number(&request->body, "message_thread_id", put_chat(&request->body, to));
    json_put_str(&request->body, "action", STR("typing"));
    json_close_object(&request->body);
}

static void request_file(const struct account *account, const struct attachment *file,
                         struct json_object *location, struct api_request *request)
{
    struct str path = json_get_str(json_get(location, "result"), "file_path");
    if (!location) {
        telegram_begin(account, "getFile", request);
        request->prepares = true;
        json_put_str(&request->body, "file_id", file->reference);
        json_close_object(&request->body);
    } else if (path.len) {
        request->url =
            arena_printf(&request->arena, "%s/file/bot%s/%s", account->settings.api_root.ptr,
                         account_secret(account, "botToken").ptr, path.ptr);
    }
}

static void request_identity(const struct account *account, struct api_request *request)
{
    telegram_begin(account, "getMe", request);
    json_close_object(&request->body);
}

static struct token_verdict judge_identity(struct json_object *body)
{
    if (json_get_bool(body, "ok"))
        return (struct token_verdict){true, json_get_str(json_get(body, "result"), "username")};
    return (struct token_verdict){false, json_get_str(body, "description")};
}

static const struct token_check token_checks[] = {
    {"botToken", request_identity, judge_identity},
    {0},
};

const struct channel telegram_channel = {
    .name = "telegram",
    .token_key = "botToken",
    .token_checks = token_checks,
    .markup = &telegram_markup,
    .prepare = telegram_prepare,
    .start = telegram_start,
    .on_held = telegram_on_held,
    .stop = telegram_stop,
    .take_webhook = telegram_take_webhook,
    .account_interval_ms = 34,
    .chat_interval_ms = chat_interval_ms,
    .request_send = request_send,
    .judge_send = judge_send,
    .typing_every_ms = 4000,
    .request_typing = request_typing,
    .request_file = request_file,
};
