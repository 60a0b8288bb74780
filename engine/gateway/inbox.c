#include "engine/gateway/inbox.h"

#include "engine/core/clock.h"
#include "engine/store/message.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

/* Keeps each deletion short, since the loop waits for it. */
enum { PRUNED_AT_ONCE = 2000 };

/* The names are part of the stored format. */
static void encode_message(struct buf *out, const struct turn_request *request)
{
    json_open_object(out, NULL);
    json_put_str(out, "text", request->text);
    message_put_details(out,
                        &(struct message){.speaker = request->speaker, .images = request->images});
    json_put_str(out, "extraPrompt", request->extra_prompt);
    json_put_bool(out, "trusted", request->trusted);
    json_put_bool(out, "toRoom", request->to_room);
    json_put_strs(out, "withheldTools", &request->withheld_tools);
    json_put_str(out, "why", request->why);
    json_close_object(out);
}

static void decode_message(struct turn_request *request, struct json_object *json,
                           struct arena *arena)
{
    struct message message = {0};
    message_read_details(&message, json, arena);
    request->text = json_get_str(json, "text");
    request->speaker = message.speaker;
    request->images = message.images;
    request->extra_prompt = json_get_str(json, "extraPrompt");
    request->trusted = json_get_bool(json, "trusted");
    request->to_room = json_get_bool(json, "toRoom");
    struct json_object *withheld = json_get(json, "withheldTools");
    for (size_t i = 0; i < json_count(withheld); i++)
        strs_push(arena, &request->withheld_tools, json_str(json_at(withheld, i)));
    request->why = json_get_str(json, "why");
}

static void add(struct database *database, struct inbox_entry *entry, struct str state,
                struct str reason)
{
    AUTO(buf_release) struct buf message = {0};
    encode_message(&message, &entry->request);
    entry->row = database_write(
        database,
        "INSERT OR REPLACE INTO inbox"
        " (event, received_ms, state, agent, session, matched_by, turn, message, reason)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_ARGS(SQL_STR_OR_NULL(entry->event), SQL_INT(clock_wall_ms()), SQL_STR(state),
                 SQL_STR(entry->agent), SQL_STR(entry->request.session), SQL_STR(entry->matched_by),
                 SQL_STR(entry->request.turn), SQL_STR(buf_str(&message)),
                 SQL_STR_OR_NULL(reason)));
}

void inbox_add_pending(struct database *database, struct inbox_entry *entry)
{
    add(database, entry, STR("pending"), STR(""));
}

void inbox_add_set_aside(struct database *database, struct inbox_entry *entry, const char *reason)
{
    add(database, entry, STR("set-aside"), str_from(reason));
}

void inbox_mark_answered(struct database *database, int64_t row, struct str reply)
{
    database_write(database,
                   "UPDATE inbox SET state = 'answered', message = NULL, reply = ? WHERE id = ?",
                   SQL_ARGS(SQL_STR(reply), SQL_INT(row)));
}

void inbox_mark_set_aside(struct database *database, int64_t row, struct str reason)
{
    database_write(database, "UPDATE inbox SET state = 'set-aside', reason = ? WHERE id = ?",
                   SQL_ARGS(SQL_STR(reason), SQL_INT(row)));
}

#define ENTRY_COLUMNS "id, event, agent, matched_by, session, turn, reply, message"
enum { MESSAGE_COLUMN = 7 };

struct reading {
    struct arena *arena;
    struct inbox_entry *entry;
};

static bool read_entry(void *context, sqlite3_stmt *row)
{
    const struct reading *reading = context;
    *reading->entry = (struct inbox_entry){
        .row = sqlite3_column_int64(row, 0),
        .event = database_column(row, 1, reading->arena),
        .agent = database_column(row, 2, reading->arena),
        .matched_by = database_column(row, 3, reading->arena),
        .request.session = database_column(row, 4, reading->arena),
        .request.turn = database_column(row, 5, reading->arena),
        .reply = database_column(row, 6, reading->arena),
    };
    return false;
}

bool inbox_find_answered(struct database *database, struct str event, struct arena *arena,
                         struct inbox_entry *entry, struct error *error)
{
    *entry = (struct inbox_entry){0};
    return database_read(
        database, "SELECT " ENTRY_COLUMNS " FROM inbox WHERE event = ? AND state = 'answered'",
        SQL_ARGS(SQL_STR(event)), read_entry, &(struct reading){arena, entry}, error);
}

struct visitor {
    void (*visit)(void *context, const struct inbox_entry *entry);
    void *context;
    struct error *error;
    bool failed;
};

static bool visit_row(void *context, sqlite3_stmt *row)
{
    struct visitor *visitor = context;
    AUTO(arena_release) struct arena arena = {0};
    struct inbox_entry entry;
    read_entry(&(struct reading){&arena, &entry}, row);
    AUTO(json_release)
    struct json_object *json =
        json_parse_object(database_column(row, MESSAGE_COLUMN, &arena), visitor->error);
    visitor->failed = !json;
    if (!json)
        return error_wrap(visitor->error, "inbox entry %lld is damaged", (long long)entry.row);
    decode_message(&entry.request, json, &arena);
    visitor->visit(visitor->context, &entry);
    return true;
}

bool inbox_visit_pending(struct database *database,
                         void (*visit)(void *context, const struct inbox_entry *entry),
                         void *context, struct error *error)
{
    struct visitor visitor = {visit, context, error, false};
    return database_read(database,
                         "SELECT " ENTRY_COLUMNS " FROM inbox WHERE state = 'pending' ORDER BY id",
                         NULL, visit_row, &visitor, error) &&
           !visitor.failed;
}

static bool take_count(void *count, sqlite3_stmt *row)
{
    *(int64_t *)count = sqlite3_column_int64(row, 0);
    return false;
}

/* Ids grow with time, so only the oldest need looking at. */
#define PRUNABLE                                                                                   \
    " FROM inbox WHERE id IN (SELECT id FROM inbox WHERE state <> 'pending' ORDER BY id LIMIT ?)"  \
    " AND received_ms < ?"

bool inbox_prune(struct database *database, int64_t before_ms)
{
    const struct sql_arg *args = SQL_ARGS(SQL_INT(PRUNED_AT_ONCE), SQL_INT(before_ms));
    int64_t count = 0;
    struct error ignored;
    if (!database_read(database, "SELECT count(*)" PRUNABLE, args, take_count, &count, &ignored))
        return false;
    if (count)
        database_write(database, "DELETE" PRUNABLE, args);
    return count == PRUNED_AT_ONCE;
}
