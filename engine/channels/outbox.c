#include "engine/channels/outbox.h"

#include "engine/channels/channel.h"
#include "engine/channels/lane.h"
#include "engine/core/clock.h"
#include "engine/core/database.h"
#include "engine/core/log.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

const char *const delivery_state_names[] = {"unknown", "pending", "delivered", "failed"};

struct outbox {
    struct gateway *gateway;
    struct lanes lanes;
};

bool outbox_is_silent(struct str markdown)
{
    struct str text = unicode_trim(markdown);
    return !text.len || str_is(text, "NO_REPLY") || str_is(text, "HEARTBEAT_OK");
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
    for (uint32_t i = 0; i < parts.count; i++)
        database_write(outbox->gateway->database,
                       "INSERT OR IGNORE INTO outbox"
                       " (key, part, created_ms, channel, account, chat, thread, reply_to, text)"
                       " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       SQL_ARGS(SQL_STR(key), SQL_INT(i), SQL_INT(clock_wall_ms()),
                                SQL_STR(to->channel), SQL_STR(to->account), SQL_STR(to->chat),
                                SQL_STR(to->thread), SQL_STR(i ? STR("") : to->reply_to),
                                SQL_STR(parts.items[i])));
    lanes_kick(&outbox->lanes, to);
}

void outbox_state(struct outbox *outbox, struct str key, struct delivery_report *report)
{
    struct database *database = outbox->gateway->database;
    const struct sql_arg *args = SQL_ARGS(SQL_STR(key));
    report->reason = database_read_text(database, "SELECT max(reason) FROM outbox WHERE key = ?",
                                        args, report->arena);
    struct str worst = database_read_text(
        database,
        "SELECT state FROM outbox WHERE key = ? ORDER BY state = 'sent', state = 'pending' LIMIT 1",
        args, report->arena);
    if (str_is(worst, "set-aside"))
        report->state = DELIVERY_FAILED;
    else if (str_is(worst, "pending"))
        report->state = DELIVERY_PENDING;
    else
        report->state = worst.len ? DELIVERY_DONE : DELIVERY_UNKNOWN;
}

bool outbox_busy(const struct outbox *outbox)
{
    return lanes_busy(&outbox->lanes);
}

size_t outbox_pending_count(struct outbox *outbox)
{
    return (size_t)database_read_int(outbox->gateway->database,
                                     "SELECT count(*) FROM outbox WHERE state = 'pending'", NULL);
}

void outbox_put_list(struct outbox *outbox, struct buf *json)
{
    database_put_rows(outbox->gateway->database,
                      "SELECT id, state, " SQL_TIME(
                          "created_ms") " AS created, channel, account,"
                                        " chat, reason, substr(text, 1, 60) AS text"
                                        " FROM outbox WHERE state <> 'sent' ORDER BY id LIMIT 1000",
                      NULL, json);
}

void outbox_put_counts(struct outbox *outbox, struct buf *json)
{
    database_put_rows(
        outbox->gateway->database,
        "SELECT 'outbox' AS queue, count(*) FILTER (WHERE state = 'pending') AS waiting,"
        " count(*) FILTER (WHERE state = 'set-aside') AS setAside FROM outbox",
        NULL, json);
}

static bool kick_row(void *outbox, sqlite3_stmt *row)
{
    AUTO(arena_release) struct arena arena = {0};
    lanes_kick(&((struct outbox *)outbox)->lanes,
               &(struct destination){.channel = database_column(row, 0, &arena),
                                     .account = database_column(row, 1, &arena),
                                     .chat = database_column(row, 2, &arena)});
    return true;
}

static void kick_all(struct outbox *outbox)
{
    struct error error;
    if (!database_read(outbox->gateway->database,
                       "SELECT DISTINCT channel, account, chat FROM outbox WHERE state = 'pending'",
                       NULL, kick_row, outbox, &error))
        log_error("cannot read the outbox", LOG_TEXT("cause", error.message));
}

size_t outbox_retry(struct outbox *outbox, int64_t id)
{
    struct database *database = outbox->gateway->database;
    int64_t count = database_read_int(
        database, "SELECT count(*) FROM outbox WHERE state = 'set-aside' AND ? IN (0, id)",
        SQL_ARGS(SQL_INT(id)));
    database_write(database,
                   "UPDATE outbox SET state = 'pending', unanswered = 0, created_ms = ?"
                   " WHERE state = 'set-aside' AND ? IN (0, id)",
                   SQL_ARGS(SQL_INT(clock_wall_ms()), SQL_INT(id)));
    kick_all(outbox);
    return (size_t)count;
}

void outbox_wake(struct outbox *outbox)
{
    lanes_wake(&outbox->lanes);
}

struct outbox *outbox_open(struct gateway *gateway)
{
    struct outbox *outbox = NEW(struct outbox);
    outbox->gateway = outbox->lanes.gateway = gateway;
    kick_all(outbox);
    return outbox;
}

void outbox_close(struct outbox *outbox)
{
    if (outbox)
        lanes_release(&outbox->lanes);
    free(outbox);
}
