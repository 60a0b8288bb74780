/* The subcommands that list what a bot has posted, and change it. */
#include "engine/channels/channel.h"
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/job.h"
#include "engine/os/clock.h"
#include "stdlib/base/json_writer.h"

/* It lasts as long as its request. */
struct lookup {
    const struct api_call *call;
    void (*then)(const struct lookup *lookup);
    struct outbox_posts posts;
    struct delivery_report report; /* these three for a change */
    enum delivery_kind kind;
    struct str text;
};

static void on_looked_up(void *context, const struct error *error)
{
    const struct lookup *lookup = context;
    if (error)
        http_refuse(lookup->call->http, 503, "unavailable", "%s", error->message);
    else
        lookup->then(lookup);
}

static void look_up(struct lookup wanted, struct str key)
{
    const struct api_call *call = wanted.call;
    struct lookup *lookup = ARENA_NEW(&call->http->arena, struct lookup);
    *lookup = wanted;
    lookup->posts.arena = lookup->report.arena = &call->http->arena;
    struct error error;
    if (outbox_read_posts(call->part, key, &lookup->posts, &error) &&
        (!key.len || outbox_state(call->part, key, &lookup->report, &error)))
        runtime_sync(call->runtime, on_looked_up, lookup);
    else
        on_looked_up(lookup, &error);
}

static void list_posts(const struct lookup *lookup)
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_open_array(&json, "posts");
    VEC_EACH (post, &lookup->posts) {
        json_open_object(&json, NULL);
        json_put_str(&json, "reply", post->key);
        json_put_str(&json, "created", CLOCK_TEXT(post->created_ms));
        json_put_str(&json, "channel", post->to.channel);
        json_put_str(&json, "account", post->to.account);
        json_put_str(&json, "chat", post->to.chat);
        json_put_str(&json, "message", post->message);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    http_answer_json(lookup->call->http, 200, buf_str(&json));
}

void control_outbox_posts(const struct api_call *call)
{
    look_up((struct lookup){call, .then = list_posts}, STR(""));
}

static bool fits_one_message(struct str channel_name, struct str markdown)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct channel *channel = channel_find(channel_name);
    return channel && markup_split(channel->markup, markdown, &arena).count == 1;
}

/* The change is made to the reply's first message. An edit leaves no other, nor does a deletion. */
static void queue_change(const struct lookup *lookup)
{
    const struct api_call *call = lookup->call;
    struct str key = job_new_turn_key(&call->http->arena);
    uint32_t count = lookup->kind == DELIVERY_REACT ? 1 : lookup->posts.count;
    for (uint32_t i = 0; i < count; i++) {
        const struct outbox_post *post = &lookup->posts.items[i];
        outbox_add_part(call->part, key, i,
                        &(struct delivery){.kind = i ? DELIVERY_DELETE : lookup->kind,
                                           .to = post->to,
                                           .message = post->message,
                                           .text = i ? STR("") : lookup->text});
    }
    control_confirm(control_change_new(call, "queued", NULL));
}

static void change_posts(const struct lookup *lookup)
{
    struct http_request *http = lookup->call->http;
    if (lookup->report.state == DELIVERY_PENDING)
        http_refuse(http, 409, "busy", "that reply is still being sent");
    else if (!lookup->posts.count)
        http_refuse(http, 404, "not_found", "no post of that reply is remembered");
    else if (lookup->kind == DELIVERY_EDIT &&
             !fits_one_message(lookup->posts.items[0].to.channel, lookup->text))
        endpoint_refuse_input(http, "the text must fit one message, and not be blank");
    else
        queue_change(lookup);
}

static void change_reply(const struct api_call *call, enum delivery_kind kind)
{
    struct str key = control_operand(call, 0);
    struct str text = control_operand(call, 1);
    if (!key.len || (kind != DELIVERY_DELETE && !text.len))
        endpoint_refuse_input(call->http, "an operand is empty");
    else
        look_up((struct lookup){call, change_posts, .kind = kind, .text = text}, key);
}

void control_outbox_edit(const struct api_call *call)
{
    change_reply(call, DELIVERY_EDIT);
}

void control_outbox_delete(const struct api_call *call)
{
    change_reply(call, DELIVERY_DELETE);
}

void control_outbox_react(const struct api_call *call)
{
    change_reply(call, DELIVERY_REACT);
}
