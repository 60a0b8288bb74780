/* The gateway: one socket, which starts a session or resumes the last. Discord takes no
 * acknowledgements; what stands for one is the sequence number of a resume. */
#include "engine/channels/discord/discord.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/random.h"

#include <stdlib.h>

enum opcode {
    OP_DISPATCH = 0,
    OP_HEARTBEAT = 1,
    OP_IDENTIFY = 2,
    OP_RESUME = 6,
    OP_RECONNECT = 7,
    OP_INVALID_SESSION = 9,
    OP_HELLO = 10,
    OP_HEARTBEAT_ACK = 11,
};

enum {
    /* Servers, their messages, direct messages, and the text of messages. */
    INTENTS = 1 << 0 | 1 << 9 | 1 << 12 | 1 << 15,
    /* A normal close would end the session. */
    CLOSE_TO_RESUME = 4900,
    MOST_RESUMES = 4,
    IDENTIFY_INTERVAL_MS = 5000,
    /* Discord resets the token of a bot that uses up the day's identifies. */
    IDENTIFIES_IN_RESERVE = 10,
    SHORTEST_HEARTBEAT_MS = 10,
};

/* After any other code the session may be resumed. */
static const struct ending {
    unsigned code;
    const char *fault; /* NULL if a new session will do */
} endings[] = {
    {4003, NULL},
    {4004, "Discord refused its token"},
    {4007, NULL},
    {4009, NULL},
    {4010, "Discord refused its shard"},
    {4011, "the bot is in too many servers for one connection"},
    {4012, "Discord no longer speaks version 10 of its API"},
    {4013, "Discord refused its intents"},
    {4014, "turn on the Message Content intent in Discord's developer portal"},
};

static void hang_up(struct discord *discord)
{
    websocket_close(discord->socket, CLOSE_TO_RESUME);
    discord->socket = NULL;
    timer_stop(&discord->heartbeat);
}

static void drop_socket(struct discord *discord, const char *cause)
{
    hang_up(discord);
    dialer_failed(&discord->dialer, 0, "%s", cause);
}

static void lose_session(struct discord *discord)
{
    if (discord->session.id.len)
        log_warning(
            "Discord's session cannot be resumed; messages since its socket closed are missed",
            LOG_STR("account", discord->account->settings.id));
    discord_session_end(&discord->session);
}

static void save_session(struct discord *discord)
{
    discord_session_save(&discord->session, discord->account, discord->feed);
}

static void send_frame(struct discord *discord, enum opcode opcode, const struct buf *data)
{
    AUTO(buf_release) struct buf frame = {0};
    json_open_object(&frame, NULL);
    json_put_int(&frame, "op", opcode);
    json_put_raw(&frame, "d", str_or(buf_str(data), STR("null")));
    json_close_object(&frame);
    websocket_send(discord->socket, buf_str(&frame));
}

static void send_heartbeat(struct discord *discord)
{
    AUTO(buf_release) struct buf sequence = {0};
    if (discord->session.id.len)
        json_put_int(&sequence, NULL, discord_session_safe(&discord->session, discord->feed));
    save_session(discord);
    send_frame(discord, OP_HEARTBEAT, &sequence);
}

static void on_heartbeat_due(void *context)
{
    struct discord *discord = context;
    if (discord->beat_unanswered) {
        drop_socket(discord, "a heartbeat got no answer");
        return;
    }
    discord->beat_unanswered = true;
    timer_start(&discord->heartbeat, discord->heartbeat_ms);
    send_heartbeat(discord);
}

static void introduce(struct discord *discord)
{
    const struct discord_session *session = &discord->session;
    AUTO(buf_release) struct buf data = {0};
    json_open_object(&data, NULL);
    json_put_str(&data, "token", account_secret(discord->account, "token"));
    if (session->id.len) {
        json_put_str(&data, "session_id", session->id);
        json_put_int(&data, "seq", discord_session_safe(session, discord->feed));
    } else {
        json_put_int(&data, "intents", INTENTS);
        json_put_raw(
            &data, "properties",
            STR("{\"os\":\"linux\",\"browser\":\"ocl-engine\",\"device\":\"ocl-engine\"}"));
        int64_t pace = discord->account->host->limits->send_pace_percent;
        discord->next_identify_ms = clock_steady_ms() + IDENTIFY_INTERVAL_MS * pace / 100;
    }
    json_close_object(&data);
    send_frame(discord, session->id.len ? OP_RESUME : OP_IDENTIFY, &data);
}

static void on_hello(struct discord *discord, struct json_object *data)
{
    int64_t interval = json_get_int(data, "heartbeat_interval", 0);
    if (interval < SHORTEST_HEARTBEAT_MS || interval > INT32_MAX) {
        drop_socket(discord, "Discord's greeting has no heartbeat interval");
        return;
    }
    uint32_t jitter = 0;
    random_bytes(&jitter, sizeof jitter);
    discord->heartbeat_ms = interval;
    discord->beat_unanswered = false;
    timer_start(&discord->heartbeat, jitter % interval);
    introduce(discord);
}

static void on_settled(void *context, UNUSED bool safe)
{
    struct discord *discord = context;
    if (discord->account->receiving)
        save_session(discord);
}

static void on_committed(UNUSED void *context, UNUSED const struct error *error)
{
}

/* A crash before the note is on disk would cost the replay, so its commit is not left for later. */
static void begin_session(struct discord *discord, struct json_object *ready)
{
    discord_session_begin(&discord->session, ready);
    save_session(discord);
    discord->account->host->sync(discord->account->host, on_committed, NULL);
}

static void on_dispatch(struct discord *discord, struct json_object *frame)
{
    struct discord_session *session = &discord->session;
    struct str type = json_get_str(frame, "t");
    struct json_object *data = json_get(frame, "d");
    uint32_t sequence = (uint32_t)json_get_int(frame, "s", 0);
    bool is_new = sequence > session->received;

    if (str_is(type, "READY"))
        begin_session(discord, data);
    if (str_is(type, "READY") || str_is(type, "RESUMED")) {
        discord->resumes = 0;
        websocket_greeted(discord->socket, 0);
        dialer_connected(&discord->dialer);
    } else if (is_new && str_is(type, "MESSAGE_CREATE")) {
        struct feed_receipt receipt = {on_settled, discord, .position = session->origin + sequence};
        if (!feed_add(discord->feed, data, receipt)) {
            discord->resumes = 0;
            drop_socket(discord, "too many of its messages wait to be stored");
            return;
        }
    } else if (is_new) {
        discord_learn(discord, type, data);
    }
    if (is_new)
        session->received = sequence;
}

static void on_frame(void *context, UNUSED struct websocket *socket, struct str text)
{
    struct discord *discord = context;
    struct error not_json;
    AUTO(json_release) struct json_object *frame = json_parse(text, &not_json);
    switch (json_get_int(frame, "op", -1)) {
    case OP_DISPATCH:
        on_dispatch(discord, frame);
        break;
    case OP_HEARTBEAT:
        send_heartbeat(discord);
        break;
    case OP_RECONNECT:
        hang_up(discord);
        dialer_renew(&discord->dialer);
        break;
    case OP_INVALID_SESSION:
        if (!json_get_bool(frame, "d"))
            lose_session(discord);
        drop_socket(discord, "Discord called the session invalid");
        break;
    case OP_HELLO:
        on_hello(discord, json_get(frame, "d"));
        break;
    case OP_HEARTBEAT_ACK:
        discord->beat_unanswered = false;
        break;
    default:
        if (!frame)
            log_warning("an event from Discord is unreadable",
                        LOG_TEXT("reason", not_json.message));
    }
}

static void on_end(void *context, UNUSED struct websocket *socket, unsigned code,
                   const char *reason)
{
    struct discord *discord = context;
    discord->socket = NULL;
    hang_up(discord);
    for (const struct ending *ending = endings; ending < endings + COUNT_OF(endings); ending++) {
        if (ending->code != code)
            continue;
        if (ending->fault) {
            dialer_give_up(&discord->dialer, ending->fault);
            return;
        }
        lose_session(discord);
    }
    if (code)
        dialer_failed(&discord->dialer, 0, "%s, with the code %u", reason, code);
    else
        dialer_failed(&discord->dialer, 0, "%s", reason);
}

static void open_socket(struct discord *discord, struct str base)
{
    AUTO(buf_release) struct buf url = {0};
    buf_printf(&url, "%.*s?v=10&encoding=json", STR_ARG(base));
    discord->resumes += discord->session.id.len > 0;
    discord->socket = dialer_open(&discord->dialer, (struct websocket_spec){.url = buf_str(&url),
                                                                            .on_message = on_frame,
                                                                            .on_end = on_end,
                                                                            .context = discord});
}

static void on_gateway(void *context, struct http_call *call, const struct http_result *result,
                       struct json_object *body)
{
    struct discord *discord = context;
    struct dialer *dialer = &discord->dialer;
    struct json_object *budget = json_get(body, "session_start_limit");
    if (!discord->account->receiving)
        return;
    if (result->status == 401) {
        dialer_give_up(dialer, "Discord refused its token");
    } else if (result->failure) {
        dialer_failed(dialer, 0, "%s", result->failure);
    } else if (result->status != 200 || !budget) {
        dialer_failed(dialer, discord_stated_wait_ms(call, body), "HTTP %ld: %s", result->status,
                      json_get_str(body, "message").ptr);
    } else {
        /* The earlier tries may have failed for want of a network, so one more is made here. */
        if (discord->resumes > MOST_RESUMES)
            lose_session(discord);
        if (discord->session.id.len || json_get_int(budget, "remaining", 0) > IDENTIFIES_IN_RESERVE)
            open_socket(discord, json_get_str(body, "url"));
        else
            dialer_failed(dialer, (uint32_t)json_get_int(budget, "reset_after", 0),
                          "it has nearly used up the sessions that Discord allows in a day");
    }
}

static void dial(void *context)
{
    struct discord *discord = context;
    struct account *account = discord->account;
    int64_t early_ms = discord->next_identify_ms - clock_steady_ms();
    if (discord->session.id.len && discord->resumes < MOST_RESUMES) {
        open_socket(discord, discord->session.resume_url);
    } else if (early_ms > 0) {
        timer_start(&discord->dialer.timer, early_ms);
    } else {
        struct api_request request = {0};
        discord_begin(account, &request, "gateway/bot");
        account_call(account, &request, account->host->limits->channel_timeout_ms, on_gateway,
                     discord);
    }
}

bool discord_prepare(struct account *account, struct error *error)
{
    return account_require_secret(account, "token", error);
}

void discord_start(struct account *account)
{
    struct discord *discord = NEW(struct discord);
    account->state = discord;
    discord->account = account;
    dialer_start(&discord->dialer, account, dial, discord);
    discord->feed = feed_new(&discord->dialer, discord_read_message);
    discord->channels = directory_new(account, discord->feed, &discord_channel_source);
    discord->own_roles = directory_new(account, discord->feed, &discord_role_source);
    discord_session_load(&discord->session, account);
    timer_init(&discord->heartbeat, account->host->loop, on_heartbeat_due, discord);
}

void discord_stop(struct account *account)
{
    struct discord *discord = account->state;
    hang_up(discord);
    timer_release(&discord->heartbeat);
    feed_free(discord->feed);
    directory_free(discord->channels);
    directory_free(discord->own_roles);
    discord_session_release(&discord->session);
    dialer_release(&discord->dialer);
    free(discord);
}
