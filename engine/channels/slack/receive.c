/* Learns who the bot is, and then gets events: over a socket, or as signed requests. */
#include "engine/channels/slack/slack.h"

#include "engine/net/http_server.h"
#include "engine/os/clock.h"
#include "engine/text/crypto.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdlib.h>

enum { SIGNATURE_FRESH_S = 300 };

void slack_call(struct slack *slack, const char *token_key, const char *method,
                account_answered *answered)
{
    struct account *account = slack->account;
    struct api_request request = {.method = "POST"};
    slack_begin(account, token_key, method, &request);
    account_call(account, &request, account->host->limits->channel_timeout_ms, answered, slack);
}

bool slack_succeeded(struct slack *slack, const char *token_key, struct http_call *call,
                     const struct http_result *result, struct json_object *body)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str error = json_get_str(body, "error");
    if (!slack->account->receiving || json_get_bool(body, "ok"))
        return slack->account->receiving;
    if (slack_blames_token(body))
        dialer_give_up(&slack->dialer,
                       arena_printf(&arena, "Slack refused its %s: %s", token_key, error.ptr).ptr);
    else if (result->failure)
        dialer_failed(&slack->dialer, 0, "%s", result->failure);
    else
        dialer_failed(&slack->dialer, http_call_retry_after_ms(call), "HTTP %ld: %s",
                      result->status, error.ptr);
    return false;
}

static void on_identified(void *context, struct http_call *call, const struct http_result *result,
                          struct json_object *body)
{
    struct slack *slack = context;
    struct arena *arena = &slack->account->arena;
    if (!slack_succeeded(slack, "botToken", call, result, body))
        return;
    struct str host = json_get_str(body, "url");
    struct str subdomain = {0};
    if (str_consume(&host, STR("https://")))
        str_cut(host, '.', &subdomain, &host);
    slack->subdomain = arena_copy(arena, subdomain);
    slack->team = arena_copy(arena, json_get_str(body, "team_id"));
    slack->bot = arena_copy(arena, json_get_str(body, "bot_id"));
    slack->user = arena_copy(arena, json_get_str(body, "user_id"));
    if (slack->account->webhook_path.len)
        dialer_connected(&slack->dialer);
    else
        slack_open_link(slack);
}

static void dial(void *context)
{
    struct slack *slack = context;
    if (slack->user.len)
        slack_open_link(slack);
    else
        slack_call(slack, "botToken", "auth.test", on_identified);
}

bool slack_prepare(struct account *account, struct error *error)
{
    enum inbound_mode mode = account->settings.options.inbound_mode;
    bool by_http = mode == INBOUND_HTTP;
    if (!by_http && mode != INBOUND_SOCKET)
        return error_set(error, "its mode must be \"socket\" or \"http\"");
    if (!account_require_secret(account, "botToken", error) ||
        !account_require_secret(account, by_http ? "signingSecret" : "appToken", error))
        return false;
    if (by_http)
        account->webhook_path = account->settings.options.webhook_path;
    return true;
}

void slack_start(struct account *account)
{
    struct slack *slack = NEW(struct slack);
    account->state = slack;
    slack->account = account;
    dialer_start(&slack->dialer, account, dial, slack);
    slack->feed = feed_new(&slack->dialer, slack_read_event);
    slack->channels = directory_new(account, slack->feed, &slack_channel_source);
}

void slack_stop(struct account *account)
{
    struct slack *slack = account->state;
    slack_close_links(slack);
    feed_free(slack->feed);
    directory_free(slack->channels);
    dialer_release(&slack->dialer);
    free(slack);
}

static bool is_signed(const struct account *account, struct http_request *http)
{
    struct str stamp = http_header(http, "X-Slack-Request-Timestamp");
    uint64_t seconds = 0;
    if (!str_to_uint(stamp, INT64_MAX, &seconds) ||
        llabs(clock_wall_ms() / 1000 - (int64_t)seconds) > SIGNATURE_FRESH_S)
        return false;

    AUTO(buf_release) struct buf covered = {0};
    buf_printf(&covered, "v0:%.*s:", STR_ARG(stamp));
    buf_add(&covered, buf_str(&http->body));
    struct str secret = account_secret(account, "signingSecret");
    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (!HMAC(EVP_sha256(), secret.ptr, (int)secret.len, (const unsigned char *)covered.data,
              covered.len, digest, NULL))
        return false;

    AUTO(buf_release) struct buf expected = {0};
    buf_add(&expected, STR("v0="));
    buf_add_hex(&expected, (struct str){(const char *)digest, sizeof digest});
    return secret_matches(http_header(http, "X-Slack-Signature"), buf_str(&expected));
}

bool slack_take_webhook(struct account *account, struct http_request *http)
{
    const struct slack *slack = account->state;
    if (account_refuse_unless_post(http))
        return true;
    if (!is_signed(account, http))
        return false;
    struct error not_json;
    AUTO(json_release) struct json_object *body = json_parse(buf_str(&http->body), &not_json);
    struct feed_receipt receipt = {account_answer_webhook, http, .impatient = true};
    if (str_is(json_get_str(body, "type"), "url_verification"))
        http_answer(http, 200, "text/plain", json_get_str(body, "challenge"));
    else if (!slack->user.len || !feed_add(slack->feed, body, receipt))
        account_answer_webhook(http, false);
    return true;
}
