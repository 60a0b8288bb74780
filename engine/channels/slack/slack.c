/* The requests that carry deliveries, and the channel's row. */
#include "engine/channels/slack/slack.h"

#include "engine/channels/events/address.h"
#include "stdlib/base/json_writer.h"

static void authorize(const struct account *account, const char *token_key,
                      struct api_request *request)
{
    strs_push(&request->arena, &request->headers,
              arena_printf(&request->arena, "Authorization: Bearer %s",
                           account_secret(account, token_key).ptr));
}

void slack_begin(const struct account *account, const char *token_key, const char *method,
                 struct api_request *request)
{
    request->url = arena_printf(&request->arena, "%s/%s", account->settings.api_root.ptr, method);
    authorize(account, token_key, request);
}

static bool failed_with(struct json_object *body, const char *const *errors)
{
    while (*errors && !str_is(json_get_str(body, "error"), *errors))
        errors++;
    return *errors;
}

bool slack_blames_token(struct json_object *body)
{
    static const char *const errors[] = {
        "account_inactive", "invalid_auth",           "not_allowed_token_type",
        "not_authed",       "team_disabled",          "token_expired",
        "token_revoked",    "user_removed_from_team", NULL,
    };
    return failed_with(body, errors);
}

/* An answer that names no error comes from a proxy on the way. A token may be mended. */
bool slack_may_retry(struct json_object *body)
{
    static const char *const errors[] = {
        "",
        "fatal_error",
        "internal_error",
        "rate_limited",
        "ratelimited",
        "request_timeout",
        "service_unavailable",
        "team_added_to_org",
        NULL,
    };
    return failed_with(body, errors) || slack_blames_token(body);
}

static void put_post(const struct account *account, const struct send_exchange *exchange,
                     struct buf *body)
{
    json_put_str(body, "text", exchange->delivery.text);
    json_put_bool(body, "mrkdwn", !exchange->plain);
    if (exchange->delivery.to.thread.len)
        json_put_str(body, "thread_ts", exchange->delivery.to.thread);
    /* A preview makes Slack fetch whatever address a model was talked into writing. */
    json_put_bool(body, "unfurl_links", account->settings.options.previews_links);
    json_put_bool(body, "unfurl_media", account->settings.options.previews_media);
}

static void put_change(const struct delivery *delivery, struct buf *body)
{
    json_put_str(body, delivery->kind == DELIVERY_REACT ? "timestamp" : "ts", delivery->message);
    if (delivery->kind == DELIVERY_REACT) {
        json_put_str(body, "name", delivery->text);
    } else if (delivery->kind == DELIVERY_EDIT) {
        json_put_str(body, "text", delivery->text);
        /* This is the default only for a post. */
        json_put_str(body, "parse", STR("none"));
    }
}

/* A post takes a user's id for that of the direct chat, which its answer names. No other method
 * does. */
static void request_send(const struct account *account, struct send_exchange *exchange)
{
    static const char *const methods[] = {
        [DELIVERY_POST] = "chat.postMessage",
        [DELIVERY_EDIT] = "chat.update",
        [DELIVERY_DELETE] = "chat.delete",
        [DELIVERY_REACT] = "reactions.add",
    };
    const struct delivery *delivery = &exchange->delivery;
    struct api_request *request = &exchange->request;
    struct str chat = chat_address_read(delivery->to.chat).id;
    if (!chat.len)
        return;
    slack_begin(account, "botToken", methods[delivery->kind], request);
    strs_push(&request->arena, &request->headers,
              STR("Content-Type: application/json; charset=utf-8"));
    json_open_object(&request->body, NULL);
    json_put_str(&request->body, "channel", chat);
    if (delivery->kind == DELIVERY_POST)
        put_post(account, exchange, &request->body);
    else
        put_change(delivery, &request->body);
    json_close_object(&request->body);
}

/* What a change is told when it is repeated. */
static bool is_done_already(enum delivery_kind kind, struct str error)
{
    return str_is(error, "already_reacted") ||
           (kind == DELIVERY_DELETE && str_is(error, "message_not_found"));
}

static struct send_result judge_send(struct send_exchange *exchange, struct http_call *call,
                                     UNUSED long status, struct json_object *body)
{
    struct send_result result = {
        .verdict = slack_may_retry(body) ? SEND_RETRY : SEND_REFUSED,
        .reason = json_get_str(body, "error"),
        .message = json_get_str(body, "ts"),
        .posted_in = json_get_str(body, "channel"),
        .wait_ms = http_call_retry_after_ms(call),
        /* Slack does not say whether the channel's limit was met, or the workspace's. */
        .wait_is_global = true,
    };
    if (json_get_bool(body, "ok") || is_done_already(exchange->delivery.kind, result.reason))
        result.verdict = SEND_CONFIRMED;
    return result;
}

static uint32_t chat_interval_ms(UNUSED struct str chat)
{
    return 1000;
}

/* A file may be a link to any site, which must not get the token. */
static void request_file(const struct account *account, const struct attachment *file,
                         UNUSED struct json_object *location, struct api_request *request)
{
    if (!url_is_on(account, file->reference, STR("https://files.slack.com")))
        return;
    request->url = arena_copy(&request->arena, file->reference);
    authorize(account, "botToken", request);
}

static void request_identity(const struct account *account, struct api_request *request)
{
    request->method = "POST";
    slack_begin(account, "botToken", "auth.test", request);
}

/* Only this shows that it may use Socket Mode. Events go to no socket until the URL is opened. */
static void request_socket_url(const struct account *account, struct api_request *request)
{
    request->method = "POST";
    slack_begin(account, "appToken", "apps.connections.open", request);
}

static struct token_verdict judge_token(struct json_object *body)
{
    bool is_taken = json_get_bool(body, "ok");
    return (struct token_verdict){is_taken, json_get_str(body, is_taken ? "user" : "error")};
}

static const struct token_check token_checks[] = {
    {"botToken", request_identity, judge_token},
    {"appToken", request_socket_url, judge_token},
    {0},
};

const struct channel slack_channel = {
    .name = "slack",
    .token_key = "botToken",
    .token_checks = token_checks,
    .markup = &slack_markup,
    .prepare = slack_prepare,
    .start = slack_start,
    .stop = slack_stop,
    .take_webhook = slack_take_webhook,
    /* Slack allows a workspace some hundreds of posts a minute. */
    .account_interval_ms = 200,
    .chat_interval_ms = chat_interval_ms,
    .request_send = request_send,
    .judge_send = judge_send,
    .request_file = request_file,
};
