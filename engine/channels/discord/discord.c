/* The requests that carry deliveries, and the channel's row. */
#include "engine/channels/discord/discord.h"

#include "engine/channels/events/address.h"
#include "engine/net/url.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

enum { SUPPRESS_EMBEDS = 1 << 2, LONGEST_WAIT_S = 86400, UNKNOWN_MESSAGE = 10008 };

void discord_begin(const struct account *account, struct api_request *request, const char *format,
                   ...)
{
    struct arena *arena = &request->arena;
    va_list args;
    va_start(args, format);
    struct str path = arena_vprintf(arena, format, args);
    va_end(args);
    request->url = arena_printf(arena, "%s/%s", account->settings.api_root.ptr, path.ptr);
    strs_push(arena, &request->headers,
              arena_printf(arena, "Authorization: Bot %s", account_secret(account, "token").ptr));
    /* Any other form may be blocked. */
    strs_push(arena, &request->headers,
              STR("User-Agent: DiscordBot (ocl-engine, " PACKAGE_VERSION ")"));
}

static void begin_json(struct api_request *request)
{
    strs_push(&request->arena, &request->headers, STR("Content-Type: application/json"));
    json_open_object(&request->body, NULL);
}

bool discord_is_id(struct str text)
{
    uint64_t number = 0;
    return str_to_uint(text, UINT64_MAX, &number);
}

static int64_t seconds_to_ms(struct str text)
{
    double seconds = strtod(str_ptr(text), NULL);
    return seconds > 0 && seconds < LONGEST_WAIT_S ? (int64_t)(seconds * 1000) + 1 : 0;
}

int64_t discord_stated_wait_ms(struct http_call *call, struct json_object *body)
{
    int64_t wait_ms = seconds_to_ms(json_text(json_get(body, "retry_after")));
    if (!wait_ms)
        wait_ms = http_call_retry_after_ms(call);
    if (!wait_ms && str_is(http_call_header(call, "X-RateLimit-Remaining"), "0"))
        wait_ms = seconds_to_ms(http_call_header(call, "X-RateLimit-Reset-After"));
    return wait_ms;
}

/* An answer that is not JSON comes from a proxy on the way, and says nothing about the request. */
bool discord_may_retry(long status, struct json_object *body)
{
    return status == 401 || status == 429 || status >= 500 || !body;
}

/* An edit that left out these settings would have the defaults, and ping. */
static void begin_message(const struct account *account, struct send_exchange *exchange)
{
    struct buf *body = &exchange->request.body;
    begin_json(&exchange->request);
    json_put_str(body, "content", exchange->delivery.text);
    json_put_raw(body, "allowed_mentions", STR("{\"parse\":[]}"));
    if (!account->settings.options.previews_links)
        json_put_int(body, "flags", SUPPRESS_EMBEDS);
}

static void request_post(const struct account *account, struct str channel,
                         struct send_exchange *exchange)
{
    struct buf *body = &exchange->request.body;
    struct str reply_to = exchange->delivery.to.reply_to;
    discord_begin(account, &exchange->request, "channels/%.*s/messages", STR_ARG(channel));
    begin_message(account, exchange);
    json_put_str(body, "nonce", exchange->nonce);
    json_put_bool(body, "enforce_nonce", true);
    if (reply_to.len) {
        json_open_object(body, "message_reference");
        json_put_str(body, "message_id", reply_to);
        json_put_bool(body, "fail_if_not_exists", false);
        json_close_object(body);
    }
    json_close_object(body);
}

static void request_change(const struct account *account, struct str channel,
                           struct send_exchange *exchange)
{
    static const char *const methods[] = {
        [DELIVERY_EDIT] = "PATCH", [DELIVERY_DELETE] = "DELETE", [DELIVERY_REACT] = "PUT"};
    const struct delivery *delivery = &exchange->delivery;
    struct api_request *request = &exchange->request;
    AUTO(buf_release) struct buf path = {0};
    buf_printf(&path, "channels/%.*s/messages/%.*s", STR_ARG(channel), STR_ARG(delivery->message));
    if (delivery->kind == DELIVERY_EDIT) {
        begin_message(account, exchange);
        json_close_object(&request->body);
    } else if (delivery->kind == DELIVERY_REACT) {
        /* Escaping leaves "..", which would lead to another path. */
        if (str_starts_with(delivery->text, STR(".")))
            return;
        buf_add(&path, STR("/reactions/"));
        url_add_escaped(&path, delivery->text);
        buf_add(&path, STR("/@me"));
    }
    request->method = methods[delivery->kind];
    discord_begin(account, request, "%.*s", STR_ARG(buf_str(&path)));
}

static void request_direct_chat(const struct account *account, struct str user,
                                struct api_request *request)
{
    request->prepares = true;
    discord_begin(account, request, "users/@me/channels");
    begin_json(request);
    json_put_str(&request->body, "recipient_id", user);
    json_close_object(&request->body);
}

/* A thread is a channel of its own, and so is the direct chat with a user. */
static void request_send(const struct account *account, struct send_exchange *exchange)
{
    const struct delivery *delivery = &exchange->delivery;
    struct chat_address to = chat_address_read(str_or(delivery->to.thread, delivery->to.chat));
    if (!discord_is_id(to.id) || (to.is_user && delivery->to.thread.len))
        return;
    if (to.is_user)
        request_direct_chat(account, to.id, &exchange->request);
    else if (delivery->kind == DELIVERY_POST)
        request_post(account, to.id, exchange);
    else if (discord_is_id(delivery->message))
        request_change(account, to.id, exchange);
}

static struct send_result take_direct_chat(struct send_exchange *exchange, struct str channel)
{
    if (!discord_is_id(channel))
        return (struct send_result){.verdict = SEND_RETRY, .reason = STR("it names no chat")};
    exchange->delivery.to.chat = arena_copy(&exchange->arena, channel);
    return (struct send_result){.verdict = SEND_CONTINUE};
}

/* Posts to one channel are one rate bucket, which is what a wait for this chat holds back. */
static struct send_result judge_send(struct send_exchange *exchange, struct http_call *call,
                                     long status, struct json_object *body)
{
    bool succeeded = status / 100 == 2;
    if (succeeded && exchange->request.prepares)
        return take_direct_chat(exchange, json_get_str(body, "id"));
    struct send_result result = {
        .verdict = discord_may_retry(status, body) ? SEND_RETRY : SEND_REFUSED,
        .reason = json_get_str(body, "message"),
        .message = json_get_str(body, "id"),
        .posted_in = json_get_str(body, "channel_id"),
        .wait_ms = discord_stated_wait_ms(call, body),
        .wait_is_global = json_get_bool(body, "global") || (status == 429 && !body),
    };
    if (succeeded || (exchange->delivery.kind == DELIVERY_DELETE &&
                      json_get_int(body, "code", 0) == UNKNOWN_MESSAGE))
        result.verdict = SEND_CONFIRMED;
    return result;
}

static uint32_t chat_interval_ms(UNUSED struct str chat)
{
    return 0;
}

static void request_typing(const struct account *account, const struct destination *to,
                           struct api_request *request)
{
    request->method = "POST";
    if (discord_is_id(to->chat))
        discord_begin(account, request, "channels/%.*s/typing", STR_ARG(to->chat));
}

/* The URL is signed, and needs no token. */
static void request_file(const struct account *account, const struct attachment *file,
                         UNUSED struct json_object *location, struct api_request *request)
{
    if (url_is_on(account, file->reference, STR("https://cdn.discordapp.com")))
        request->url = arena_copy(&request->arena, file->reference);
}

static void request_identity(const struct account *account, struct api_request *request)
{
    discord_begin(account, request, "users/@me");
}

static struct token_verdict judge_identity(struct json_object *body)
{
    struct str name = json_get_str(body, "username");
    return (struct token_verdict){name.len, str_or(name, json_get_str(body, "message"))};
}

static const struct token_check token_checks[] = {
    {"token", request_identity, judge_identity},
    {0},
};

static const struct markup markdown = {.limit = 2000};

const struct channel discord_channel = {
    .name = "discord",
    .token_key = "token",
    .token_checks = token_checks,
    .markup = &markdown,
    .prepare = discord_prepare,
    .start = discord_start,
    .stop = discord_stop,
    /* Half of the fifty requests a second, since a reply also has its sign of typing. */
    .account_interval_ms = 42,
    .chat_interval_ms = chat_interval_ms,
    .request_send = request_send,
    .judge_send = judge_send,
    .typing_every_ms = 8000,
    .request_typing = request_typing,
    .request_file = request_file,
};
