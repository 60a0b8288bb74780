#include "engine/gateway/delivery/outbox.h"

#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox_backend.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

const char *const delivery_state_names[] = {"unknown", "pending", "delivered", "failed"};

bool outbox_is_silent(struct str markdown)
{
    struct str text = unicode_trim(markdown);
    return !text.len || str_is(text, "NO_REPLY") || str_is(text, "HEARTBEAT_OK");
}

void outbox_add_part(struct outbox *outbox, struct str key, uint32_t index,
                     const struct delivery *delivery)
{
    outbox->backend->add(outbox, key, index, delivery);
    send_queues_kick(&outbox->queues, &delivery->to);
}

void outbox_add(struct outbox *outbox, struct str key, const struct destination *to,
                struct str markdown)
{
    const struct channel *channel = channel_find(to->channel);
    AUTO(arena_release) struct arena arena = {0};
    struct strs parts = {0};
    if (channel)
        parts = markup_split(channel->markup, markdown, &arena);
    else
        strs_push(&arena, &parts, markdown);
    struct delivery post = {.kind = DELIVERY_POST, .to = *to};
    for (uint32_t i = 0; i < parts.count; i++) {
        post.text = parts.items[i];
        outbox_add_part(outbox, key, i, &post);
        post.to.reply_to = STR("");
    }
}

bool outbox_state(struct outbox *outbox, struct str key, struct delivery_report *report,
                  struct error *error)
{
    return outbox->backend->state(outbox, key, report, error);
}

bool outbox_read_posts(struct outbox *outbox, struct str key, struct outbox_posts *posts,
                       struct error *error)
{
    return outbox->backend->read_posts(outbox, key, posts, error);
}

bool outbox_busy(const struct outbox *outbox)
{
    return send_queues_busy(&outbox->queues);
}

bool outbox_count(struct outbox *outbox, outbox_counted *put, struct buf *out, struct error *error)
{
    return outbox->backend->count(outbox, put, out, error);
}

static void put_counts(struct buf *json, int64_t pending, int64_t set_aside)
{
    json_open_object(json, NULL);
    json_put_str(json, "queue", STR("outbox"));
    json_put_int(json, "waiting", pending);
    json_put_int(json, "setAside", set_aside);
    json_close_object(json);
}

bool outbox_put_counts(struct outbox *outbox, struct buf *json, struct error *error)
{
    return outbox_count(outbox, put_counts, json, error);
}

bool outbox_put_list(struct outbox *outbox, struct buf *json, struct error *error)
{
    return outbox->backend->put_list(outbox, json, error);
}

void outbox_retry(struct outbox *outbox, int64_t id, size_t *count)
{
    outbox->backend->retry(outbox, id, count);
}

void outbox_wake(struct outbox *outbox)
{
    send_queues_wake(&outbox->queues);
}

void outbox_take_up(struct outbox *outbox, struct str channel, struct str account)
{
    outbox->backend->take_up(outbox, channel, account);
}

void outbox_halt(struct outbox *outbox)
{
    send_queues_halt(&outbox->queues);
}

struct outbox *outbox_open(struct runtime *runtime, struct accounts *accounts)
{
    struct outbox *outbox = NEW(struct outbox);
    outbox->runtime = runtime;
    outbox->accounts = accounts;
    accounts->holders.outbox = outbox;
    outbox->backend = runtime->cluster ? &outbox_in_redis : &outbox_in_sqlite;
    outbox->queues.outbox = outbox;
    outbox->backend->open(outbox);
    return outbox;
}

void outbox_close(struct outbox *outbox)
{
    if (outbox)
        send_queues_release(&outbox->queues);
    free(outbox);
}
