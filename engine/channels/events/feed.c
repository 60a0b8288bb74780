#include "engine/channels/events/feed.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

enum { MOST_HELD = 2048 };

struct held {
    struct feed *feed;
    struct json_object *event;
    struct feed_receipt receipt;
    TAILQ_ENTRY(held) order;
};

struct feed {
    struct dialer *dialer;
    struct account *account;
    feed_reader *read;
    TAILQ_HEAD(, held) events;
    size_t count;
    struct timer timer;
    size_t storing; /* one batch at a time, so that no event overtakes one that fails */
    bool stalled;
};

static void report(struct held *held, bool safe)
{
    account_stored *settled = held->receipt.settled;
    held->receipt.settled = NULL;
    if (settled)
        settled(held->receipt.context, safe);
}

static void let_go(struct held *held, bool safe)
{
    TAILQ_REMOVE(&held->feed->events, held, order);
    held->feed->count--;
    report(held, safe);
    json_release(&held->event);
    free(held);
}

void feed_setback(struct feed *feed)
{
    for (struct held *held = TAILQ_FIRST(&feed->events); held; held = TAILQ_NEXT(held, order)) {
        if (held->receipt.impatient)
            report(held, false);
    }
}

static void on_stored(void *context, bool safe)
{
    struct held *held = context;
    struct feed *feed = held->feed;
    feed->stalled |= !safe;
    if (safe)
        let_go(held, true);
    if (--feed->storing || !feed->account->receiving)
        return;
    if (feed->stalled) {
        feed_setback(feed);
        timer_start(&feed->timer, account_down(feed->account, 0, "its messages cannot be stored"));
    } else {
        dialer_confirm(feed->dialer);
        feed_wake(feed);
    }
}

static void pump(void *context)
{
    struct feed *feed = context;
    AUTO(arena_release) struct arena arena = {0};
    AUTO(map_release) struct map waiting_chats = {0};
    feed->stalled = false;
    for (struct held *held = TAILQ_FIRST(&feed->events), *next; held; held = next) {
        next = TAILQ_NEXT(held, order);
        struct inbound message = {0};
        enum feed_reading reading = feed->read(feed->account, held->event, &arena, &message);
        if (reading == FEED_NOTHING) {
            let_go(held, true);
        } else if (reading == FEED_NOT_YET || map_get(&waiting_chats, message.reply_to.chat)) {
            map_put(&waiting_chats, message.reply_to.chat, held);
        } else {
            feed->storing++;
            account_receive(feed->account, &message, on_stored, held);
        }
    }
    if (feed->count && !feed->storing)
        timer_start(&feed->timer, feed->account->host->limits->channel_backoff_ms);
}

struct feed *feed_new(struct dialer *dialer, feed_reader *read)
{
    struct feed *feed = NEW(struct feed);
    feed->dialer = dialer;
    feed->account = dialer->account;
    feed->read = read;
    TAILQ_INIT(&feed->events);
    timer_init(&feed->timer, feed->account->host->loop, pump, feed);
    return feed;
}

void feed_free(struct feed *feed)
{
    for (struct held *held = TAILQ_FIRST(&feed->events), *next; held; held = next) {
        next = TAILQ_NEXT(held, order);
        let_go(held, false);
    }
    timer_release(&feed->timer);
    free(feed);
}

bool feed_add(struct feed *feed, struct json_object *event, struct feed_receipt receipt)
{
    if (feed->count == MOST_HELD)
        return false;
    struct held *held = NEW(struct held);
    *held = (struct held){.feed = feed, .event = json_object_get(event), .receipt = receipt};
    TAILQ_INSERT_TAIL(&feed->events, held, order);
    feed->count++;
    feed_wake(feed);
    return true;
}

void feed_wake(struct feed *feed)
{
    if (feed->count && !feed->storing && !feed->stalled)
        timer_soon(&feed->timer);
}

int64_t feed_oldest_position(const struct feed *feed)
{
    return feed->count ? TAILQ_FIRST(&feed->events)->receipt.position : 0;
}
