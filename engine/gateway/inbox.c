#include "engine/gateway/inbox.h"

#include "engine/core/clock.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

RECORD(attachment, FIELD(attachment, name), FIELD(attachment, media_type), FIELD(attachment, size),
       FIELD(attachment, reference));
RECORD(inbox_entry, FIELD(inbox_entry, row), FIELD(inbox_entry, event), FIELD(inbox_entry, agent),
       FIELD(inbox_entry, matched_by), FIELD_RECORD(inbox_entry, request, turn_request),
       FIELD_RECORD(inbox_entry, origin, destination),
       FIELD_LIST(inbox_entry, attachments, attachment), FIELD(inbox_entry, reply));

#define TEXT_FIELD(key, member)                                                                    \
    {                                                                                              \
        key, offsetof(struct inbox_entry, member)                                                  \
    }

/* These names, and those below, are part of the stored format. */
static const struct {
    const char *key;
    size_t offset;
} text_fields[] = {
    TEXT_FIELD("text", request.text),
    TEXT_FIELD("speaker", request.speaker),
    TEXT_FIELD("extraPrompt", request.extra_prompt),
    TEXT_FIELD("why", request.why),
    TEXT_FIELD("channel", origin.channel),
    TEXT_FIELD("account", origin.account),
    TEXT_FIELD("chat", origin.chat),
    TEXT_FIELD("thread", origin.thread),
    TEXT_FIELD("replyTo", origin.reply_to),
};

static void encode_message(struct buf *out, const struct inbox_entry *entry)
{
    json_open_object(out, NULL);
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        const struct str *text = (const void *)((const char *)entry + text_fields[i].offset);
        if (text->len)
            json_put_str(out, text_fields[i].key, *text);
    }
    json_put_bool(out, "trusted", entry->request.trusted);
    json_put_bool(out, "toRoom", entry->request.to_room);
    json_put_int(out, "resetBefore", (int64_t)entry->request.reset_before_ms);
    json_put_strs(out, "withheldTools", &entry->request.withheld_tools);
    json_open_array(out, "attachments");
    VEC_EACH (file, &entry->attachments) {
        json_open_object(out, NULL);
        json_put_str(out, "name", file->name);
        json_put_str(out, "mediaType", file->media_type);
        json_put_int(out, "size", (int64_t)file->size);
        json_put_str(out, "reference", file->reference);
        json_close_object(out);
    }
    buf_add(out, STR("]}"));
}

static void decode_message(struct inbox_entry *entry, struct json_object *json, struct arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(text_fields); i++) {
        struct str *text = (void *)((char *)entry + text_fields[i].offset);
        *text = json_get_str(json, text_fields[i].key);
    }
    entry->request.trusted = json_get_bool(json, "trusted");
    entry->request.to_room = json_get_bool(json, "toRoom");
    entry->request.reset_before_ms = (uint64_t)json_get_int(json, "resetBefore", 0);
    struct json_object *withheld = json_get(json, "withheldTools");
    for (size_t i = 0; i < json_count(withheld); i++)
        strs_push(arena, &entry->request.withheld_tools, json_str(json_at(withheld, i)));
    struct json_object *files = json_get(json, "attachments");
    for (size_t i = 0; i < json_count(files); i++) {
        struct json_object *file = json_at(files, i);
        *VEC_PUSH(arena, &entry->attachments) = (struct attachment){
            json_get_str(file, "name"), json_get_str(file, "mediaType"),
            (uint64_t)json_get_int(file, "size", 0), json_get_str(file, "reference")};
    }
}

static void add(struct database *database, struct inbox_entry *entry, struct str state,
                struct str reason)
{
    AUTO(buf_release) struct buf message = {0};
    encode_message(&message, entry);
    entry->row = (uint64_t)database_write(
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

void inbox_mark_pending(struct database *database, uint64_t row)
{
    database_write(database, "UPDATE inbox SET state = 'pending', reason = NULL WHERE id = ?",
                   SQL_ARGS(SQL_INT(row)));
}

void inbox_mark_answered(struct database *database, uint64_t row, struct str reply)
{
    database_write(database,
                   "UPDATE inbox SET state = 'answered', message = NULL, reply = ? WHERE id = ?",
                   SQL_ARGS(SQL_STR(reply), SQL_INT(row)));
}

void inbox_mark_set_aside(struct database *database, uint64_t row, struct str reason)
{
    database_write(database, "UPDATE inbox SET state = 'set-aside', reason = ? WHERE id = ?",
                   SQL_ARGS(SQL_STR(reason), SQL_INT(row)));
}

#define ENTRY_COLUMNS                                                                              \
    "id, event, agent, matched_by, session, turn, reply, state = 'pending', message"
enum { MESSAGE_COLUMN = 8 };

struct reading {
    struct arena *arena;
    struct inbox_entry *entry;
};

static bool read_entry(void *context, sqlite3_stmt *row)
{
    const struct reading *reading = context;
    *reading->entry = (struct inbox_entry){
        .row = (uint64_t)sqlite3_column_int64(row, 0),
        .event = database_column(row, 1, reading->arena),
        .agent = database_column(row, 2, reading->arena),
        .matched_by = database_column(row, 3, reading->arena),
        .request.session = database_column(row, 4, reading->arena),
        .request.turn = database_column(row, 5, reading->arena),
        .reply = database_column(row, 6, reading->arena),
        .request.replay = sqlite3_column_int(row, 7),
    };
    return false;
}

bool inbox_find(struct database *database, struct str event, bool with_set_aside,
                struct arena *arena, struct inbox_entry *entry, struct error *error)
{
    *entry = (struct inbox_entry){0};
    return database_read(database,
                         "SELECT " ENTRY_COLUMNS
                         " FROM inbox WHERE event = ? AND (state <> 'set-aside' OR ?)",
                         SQL_ARGS(SQL_STR(event), SQL_INT(with_set_aside)), read_entry,
                         &(struct reading){arena, entry}, error);
}

struct visitor {
    inbox_visitor *visit;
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
    decode_message(&entry, json, &arena);
    visitor->visit(visitor->context, &entry);
    return true;
}

bool inbox_visit_pending(struct database *database, inbox_visitor *visit, void *context,
                         struct error *error)
{
    struct visitor visitor = {visit, context, error, false};
    return database_read(database,
                         "SELECT " ENTRY_COLUMNS " FROM inbox WHERE state = 'pending' ORDER BY id",
                         NULL, visit_row, &visitor, error) &&
           !visitor.failed;
}

bool inbox_visit_set_aside(struct database *database, int64_t row, inbox_visitor *visit,
                           void *context, struct error *error)
{
    struct visitor visitor = {visit, context, error, false};
    return database_read(database,
                         "SELECT " ENTRY_COLUMNS
                         " FROM inbox WHERE state = 'set-aside' AND ? IN (0, id) ORDER BY id",
                         SQL_ARGS(SQL_INT(row)), visit_row, &visitor, error) &&
           !visitor.failed;
}

void inbox_put_list(struct database *database, struct buf *json)
{
    database_put_rows(
        database,
        "SELECT id, state, " SQL_TIME(
            "received_ms") " AS received, session, reason,"
                           " substr(json_extract(message, '$.text'), 1, 60) AS text"
                           " FROM inbox WHERE state <> 'answered' ORDER BY id DESC LIMIT 1000",
        NULL, json);
}
