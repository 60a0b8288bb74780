/* Socket Mode. There is no resume: Slack sends again what was not acknowledged, a few times. So
 * that no event finds the app without a socket, one that Slack recalls is closed only after the
 * next. */
#include "engine/channels/slack/slack.h"

#include "engine/os/log.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

struct envelope {
    struct slack *slack;
    uint64_t link;
    struct buf acknowledgement;
};

static void close_link(struct slack_link *link)
{
    websocket_close(link->socket, WEBSOCKET_NORMAL_CLOSE);
    *link = (struct slack_link){0};
}

void slack_close_links(struct slack *slack)
{
    close_link(&slack->current);
    close_link(&slack->retiring);
}

static void retire_if_done(struct slack *slack)
{
    if (slack->dialer.connected && !slack->retiring.unacknowledged)
        close_link(&slack->retiring);
}

static void on_settled(void *context, bool safe)
{
    struct envelope *envelope = context;
    struct slack *slack = envelope->slack;
    struct slack_link *link =
        envelope->link == slack->current.number ? &slack->current : &slack->retiring;
    if (envelope->link == link->number) {
        if (safe)
            websocket_send(link->socket, buf_str(&envelope->acknowledgement));
        link->unacknowledged--;
        retire_if_done(slack);
    }
    buf_release(&envelope->acknowledgement);
    free(envelope);
}

/* Every kind is acknowledged, also those that hold no event. */
static void take_envelope(struct slack *slack, struct slack_link *link, struct json_object *frame)
{
    struct envelope *envelope = NEW(struct envelope);
    *envelope = (struct envelope){.slack = slack, .link = link->number};
    json_open_object(&envelope->acknowledgement, NULL);
    json_put_str(&envelope->acknowledgement, "envelope_id", json_get_str(frame, "envelope_id"));
    json_close_object(&envelope->acknowledgement);
    link->unacknowledged++;
    if (!feed_add(slack->feed, json_get(frame, "payload"),
                  (struct feed_receipt){.settled = on_settled, .context = envelope}))
        on_settled(envelope, false);
}

static void on_recalled(struct slack *slack, struct str reason)
{
    if (str_is(reason, "warning") || str_is(reason, "refresh_requested")) {
        close_link(&slack->retiring);
        slack->retiring = slack->current;
        slack->current = (struct slack_link){0};
        dialer_renew(&slack->dialer);
    } else {
        close_link(&slack->current);
        dialer_failed(&slack->dialer, 0, "Slack ended the connection: %s", reason.ptr);
    }
}

static void on_frame(void *context, struct websocket *socket, struct str text)
{
    struct slack *slack = context;
    bool is_current = socket == slack->current.socket;
    struct error not_json;
    AUTO(json_release) struct json_object *frame = json_parse(text, &not_json);
    struct str type = json_get_str(frame, "type");
    if (!frame) {
        log_warning("an event from Slack is unreadable", LOG_TEXT("reason", not_json.message));
    } else if (json_get(frame, "envelope_id")) {
        take_envelope(slack, is_current ? &slack->current : &slack->retiring, frame);
    } else if (is_current && str_is(type, "hello")) {
        websocket_greeted(socket, slack->account->host->limits->channel_silence_ms);
        dialer_connected(&slack->dialer);
        retire_if_done(slack);
    } else if (is_current && str_is(type, "disconnect")) {
        on_recalled(slack, json_get_str(frame, "reason"));
    }
}

static void on_end(void *context, struct websocket *socket, UNUSED unsigned code,
                   const char *reason)
{
    struct slack *slack = context;
    if (socket == slack->retiring.socket) {
        slack->retiring = (struct slack_link){0};
        return;
    }
    slack->current = (struct slack_link){0};
    dialer_failed(&slack->dialer, 0, "%s", reason);
}

static void on_url(void *context, struct http_call *call, const struct http_result *result,
                   struct json_object *body)
{
    struct slack *slack = context;
    if (!slack_succeeded(slack, "appToken", call, result, body))
        return;
    slack->current.number = ++slack->links_opened;
    slack->current.socket =
        dialer_open(&slack->dialer, (struct websocket_spec){.url = json_get_str(body, "url"),
                                                            .on_message = on_frame,
                                                            .on_end = on_end,
                                                            .context = slack});
}

/* Each URL works once. */
void slack_open_link(struct slack *slack)
{
    slack_call(slack, "appToken", "apps.connections.open", on_url);
}
