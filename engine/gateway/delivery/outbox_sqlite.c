/* The outbox of a single node. Old rows are deleted by gateway/retention.c. */
#include "engine/gateway/delivery/outbox_backend.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/state/sqlite/database.h"

#define CHAT_ARGS(to) SQL_STR((to)->channel), SQL_STR((to)->account), SQL_STR((to)->chat)

static void add(struct outbox *outbox, struct str key, uint32_t index,
                const struct delivery *delivery)
{
    const struct destination *to = &delivery->to;
    database_write(
        outbox->runtime->database,
        "INSERT OR IGNORE INTO outbox (key, part, created_ms, channel, account, chat,"
        " thread, reply_to, text, kind, message) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_ARGS(SQL_STR(key), SQL_INT(index), SQL_INT(clock_wall_ms()), CHAT_ARGS(to),
                 SQL_STR(to->thread), SQL_STR(to->reply_to), SQL_STR(delivery->text),
                 SQL_STR(delivery_kind_name(delivery->kind)), SQL_STR(delivery->message)));
}

static bool kick_row(void *queues, sqlite3_stmt *row)
{
    AUTO(arena_release) struct arena arena = {0};
    send_queues_kick(queues, &(struct destination){.channel = database_column(row, 0, &arena),
                                                   .account = database_column(row, 1, &arena),
                                                   .chat = database_column(row, 2, &arena)});
    return true;
}

#define PENDING_CHATS "SELECT DISTINCT channel, account, chat FROM outbox WHERE state = 'pending'"

static void kick_rows(struct outbox *outbox, const char *sql, const struct sql_arg *args)
{
    struct error error;
    if (!database_read(outbox->runtime->database, sql, args, kick_row, &outbox->queues, &error))
        log_error("cannot read the outbox", LOG_TEXT("cause", error.message));
}

static void kick_all(struct outbox *outbox)
{
    kick_rows(outbox, PENDING_CHATS, NULL);
}

static void take_up(struct outbox *outbox, struct str channel, struct str account)
{
    kick_rows(outbox, PENDING_CHATS " AND channel = ? AND account = ?",
              SQL_ARGS(SQL_STR(channel), SQL_STR(account)));
}

static bool read_part(void *context, sqlite3_stmt *row)
{
    struct outbox_part *part = context;
    part->is_last = !part->id;
    if (!part->is_last)
        return false;
    part->id = sqlite3_column_int64(row, 0);
    part->key = database_column(row, 1, &part->arena);
    part->index = sqlite3_column_int64(row, 2);
    part->age_ms = clock_wall_ms() - sqlite3_column_int64(row, 3);
    part->unanswered = sqlite3_column_int64(row, 4);
    part->plain = sqlite3_column_int(row, 5);
    part->delivery.to.thread = database_column(row, 6, &part->arena);
    part->delivery.to.reply_to = database_column(row, 7, &part->arena);
    part->delivery.text = database_column(row, 8, &part->arena);
    part->delivery.kind = delivery_kind_named(database_column(row, 9, &part->arena));
    part->delivery.message = database_column(row, 10, &part->arena);
    return true;
}

static void read_first(struct outbox *outbox, struct outbox_part *part)
{
    struct error error;
    bool ok =
        database_read(outbox->runtime->database,
                      "SELECT id, key, part, created_ms, unanswered, plain, thread, reply_to, text,"
                      " kind, message FROM outbox WHERE channel = ? AND account = ? AND chat = ?"
                      " AND state = 'pending' ORDER BY id LIMIT 2",
                      SQL_ARGS(CHAT_ARGS(&part->delivery.to)), read_part, part, &error);
    part->on_read(part, ok ? NULL : &error);
}

static void record_try(struct outbox *outbox, struct outbox_part *part)
{
    database_write(outbox->runtime->database,
                   "UPDATE outbox SET unanswered = unanswered + 1 WHERE id = ?",
                   SQL_ARGS(SQL_INT(part->id)));
}

/* The key is compared since the part may have vanished with its batch, and its id be another's. */
static void record_result(struct outbox *outbox, const struct outbox_part *part)
{
    struct database *database = outbox->runtime->database;
    const struct send_result *result = &part->result;
    static const struct str states[] = {
        [SEND_CONFIRMED] = STR_INIT("sent"),      [SEND_RETRY] = STR_INIT("pending"),
        [SEND_RETRY_PLAIN] = STR_INIT("pending"), [SEND_MOVED] = STR_INIT("pending"),
        [SEND_REFUSED] = STR_INIT("set-aside"),
    };
    database_write(database,
                   "UPDATE outbox SET state = ?1, unanswered = ?2, plain = ?3, reason = ?4,"
                   " set_aside_ms = iif(?1 = 'set-aside', unixepoch() * 1000, NULL),"
                   " text = iif(?1 = 'sent', '', text), message = coalesce(?7, message),"
                   " posted_in = ?8 WHERE id = ?5 AND key = ?6",
                   SQL_ARGS(SQL_STR(states[result->verdict]),
                            SQL_INT(part->unanswered + part->may_have_arrived),
                            SQL_INT(part->plain || result->verdict == SEND_RETRY_PLAIN),
                            SQL_STR_OR_NULL(result->reason), SQL_INT(part->id), SQL_STR(part->key),
                            SQL_STR_OR_NULL(result->message), SQL_STR_OR_NULL(result->posted_in)));
    if (result->verdict == SEND_MOVED)
        database_write(database,
                       "UPDATE outbox SET chat = ?, reply_to = ''"
                       " WHERE channel = ? AND account = ? AND chat = ? AND state = 'pending'"
                       " AND kind = 'post'",
                       SQL_ARGS(SQL_STR(result->moved_to), CHAT_ARGS(&part->delivery.to)));
}

static bool read_state(struct outbox *outbox, struct str key, struct delivery_report *report,
                       struct error *error)
{
    struct database *database = outbox->runtime->database;
    const struct sql_arg *args = SQL_ARGS(SQL_STR(key));
    struct str reason;
    struct str worst;
    if (!database_read_text(database, "SELECT max(reason) FROM outbox WHERE key = ?", args,
                            report->arena, &reason, error) ||
        !database_read_text(database,
                            "SELECT state FROM outbox WHERE key = ? ORDER BY state = 'sent', state "
                            "= 'pending' LIMIT 1",
                            args, report->arena, &worst, error))
        return false;
    report->reason = reason;
    if (str_is(worst, "set-aside"))
        report->state = DELIVERY_FAILED;
    else if (str_is(worst, "pending"))
        report->state = DELIVERY_PENDING;
    else
        report->state = worst.len ? DELIVERY_DONE : DELIVERY_UNKNOWN;
    return true;
}

static bool read_post(void *context, sqlite3_stmt *row)
{
    struct outbox_posts *posts = context;
    struct arena *arena = posts->arena;
    *VEC_PUSH(arena, posts) = (struct outbox_post){
        .key = database_column(row, 0, arena),
        .created_ms = sqlite3_column_int64(row, 1),
        .to.channel = database_column(row, 2, arena),
        .to.account = database_column(row, 3, arena),
        .to.chat = database_column(row, 4, arena),
        .message = database_column(row, 5, arena),
    };
    return true;
}

#define POSTS                                                                                      \
    "SELECT key, created_ms, channel, account, coalesce(posted_in, chat), message, id"             \
    " FROM outbox WHERE kind = 'post' AND message <> ''"

static bool read_posts(struct outbox *outbox, struct str key, struct outbox_posts *posts,
                       struct error *error)
{
    struct database *database = outbox->runtime->database;
    if (key.len)
        return database_read(database, POSTS " AND key = ? ORDER BY part", SQL_ARGS(SQL_STR(key)),
                             read_post, posts, error);
    return database_read(database, "SELECT * FROM (" POSTS " ORDER BY id DESC LIMIT ?) ORDER BY id",
                         SQL_ARGS(SQL_INT(OUTBOX_LATEST_POSTS)), read_post, posts, error);
}

static bool count_parts(struct outbox *outbox, outbox_counted *put, struct buf *out,
                        struct error *error)
{
    struct database *database = outbox->runtime->database;
    int64_t pending;
    int64_t set_aside;
    if (!database_read_int(database, "SELECT count(*) FROM outbox WHERE state = 'pending'", NULL,
                           &pending, error) ||
        !database_read_int(database, "SELECT count(*) FROM outbox WHERE state = 'set-aside'", NULL,
                           &set_aside, error))
        return false;
    put(out, pending, set_aside);
    return true;
}

#define CREATED SQL_TIME("created_ms") " AS created"

static bool put_list(struct outbox *outbox, struct buf *json, struct error *error)
{
    return database_put_rows(outbox->runtime->database,
                             "SELECT id, state, " CREATED ", channel, account, chat, reason,"
                             " iif(kind = 'post', '', kind || ' ' || message || ' ')"
                             " || substr(text, 1, ?) AS text"
                             " FROM outbox WHERE state <> 'sent' ORDER BY id LIMIT ?",
                             SQL_ARGS(SQL_INT(OUTBOX_LISTED_CHARACTERS), SQL_INT(OUTBOX_LISTED)),
                             json, error);
}

static void retry(struct outbox *outbox, int64_t id, size_t *count)
{
    struct database *database = outbox->runtime->database;
    int64_t found;
    struct error error;
    if (!database_read_int(database,
                           "SELECT count(*) FROM outbox WHERE state = 'set-aside' AND ? IN (0, id)",
                           SQL_ARGS(SQL_INT(id)), &found, &error))
        database_fail(database, &error);
    *count = (size_t)found;
    database_write(database,
                   "UPDATE outbox SET state = 'pending', unanswered = 0, created_ms = ?"
                   " WHERE state = 'set-aside' AND ? IN (0, id)",
                   SQL_ARGS(SQL_INT(clock_wall_ms()), SQL_INT(id)));
    outbox_wake(outbox);
    kick_all(outbox);
}

const struct outbox_backend outbox_in_sqlite = {
    .open = kick_all,
    .add = add,
    .take_up = take_up,
    .read_first = read_first,
    .record_try = record_try,
    .record_result = record_result,
    .state = read_state,
    .read_posts = read_posts,
    .count = count_parts,
    .put_list = put_list,
    .retry = retry,
};
