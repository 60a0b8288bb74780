#include "engine/store/sqlite_store.h"

#include "engine/core/clock.h"
#include "engine/core/database.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

static const char *const schema_steps[] = {
    "CREATE TABLE messages ("
    "  id INTEGER PRIMARY KEY,"
    "  session TEXT NOT NULL,"
    "  turn TEXT NOT NULL,"
    "  created_ms INTEGER NOT NULL,"
    "  role TEXT NOT NULL,"
    "  text TEXT NOT NULL,"
    "  details TEXT"
    ") STRICT;"
    "CREATE INDEX messages_by_session ON messages (session)",
};

struct sqlite_store {
    struct store interface;
    struct event_base *loop;
    struct database *database;
};

struct load {
    struct store_query *query;
    size_t bytes;
    bool failed;
    struct error error;
    store_done *done;
    void *context;
};

static struct sqlite_store *from_interface(struct store *store)
{
    return CONTAINER_OF(store, struct sqlite_store, interface);
}

static struct str borrow_column(sqlite3_stmt *row, int column)
{
    return str_from((const char *)sqlite3_column_text(row, column));
}

static bool take_row(void *context, sqlite3_stmt *row)
{
    struct load *load = context;
    struct store_query *query = load->query;
    int role = record_enum_value(role_names, borrow_column(row, 1));
    struct str details_text = borrow_column(row, 3);
    AUTO(json_release)
    struct json_object *details = details_text.len ? json_parse(details_text, &load->error) : NULL;
    if (role < 0 || (details_text.len && !details)) {
        load->failed = true;
        return error_set(&load->error, "a stored message of this conversation is damaged");
    }
    struct message *message = VEC_PUSH(query->arena, &query->found);
    message->role = (enum role)role;
    message->turn = database_column(row, 0, query->arena);
    message->text = database_column(row, 2, query->arena);
    message_read_details(message, details, query->arena);

    load->bytes += message->text.len + message->turn.len;
    VEC_EACH (call, &message->calls)
        load->bytes += call->arguments.len;
    return query->turn.len || (message->role != ROLE_RESET && load->bytes <= query->max_bytes);
}

static void reverse(struct messages *messages)
{
    for (uint32_t low = 0, high = messages->count; low + 1 < high; low++, high--) {
        struct message swapped = messages->items[low];
        messages->items[low] = messages->items[high - 1];
        messages->items[high - 1] = swapped;
    }
}

static void report_load(UNUSED int fd, UNUSED short what, void *context)
{
    struct load *load = context;
    load->done(load->context, load->failed ? &load->error : NULL);
    free(load);
}

static void load_messages(struct store *interface, struct store_query *query, store_done *done,
                          void *context)
{
    struct sqlite_store *store = from_interface(interface);
    struct load *load = NEW(struct load);
    *load = (struct load){.query = query, .done = done, .context = context};
    query->found = (struct messages){0};
    if (!database_read(store->database,
                       "SELECT turn, role, text, details FROM messages"
                       " WHERE session = ?1 AND (?2 IS NULL OR turn = ?2) ORDER BY id DESC",
                       SQL_ARGS(SQL_STR(query->session), SQL_STR_OR_NULL(query->turn)), take_row,
                       load, &load->error))
        load->failed = true;
    reverse(&query->found);
    event_base_once(store->loop, -1, EV_TIMEOUT, report_load, load, NULL);
}

static void append_messages(struct store *interface, struct str session,
                            const struct message *messages, size_t count, store_done *done,
                            void *context)
{
    struct sqlite_store *store = from_interface(interface);
    AUTO(buf_release) struct buf json = {0};
    for (const struct message *message = messages; message < messages + count; message++) {
        buf_truncate(&json, 0);
        json_open_object(&json, NULL);
        message_put_details(&json, message);
        json_close_object(&json);
        struct str details = str_is(buf_str(&json), "{}") ? STR("") : buf_str(&json);
        database_write(store->database,
                       "INSERT INTO messages (session, turn, created_ms, role, text, details)"
                       " VALUES (?, ?, ?, ?, ?, ?)",
                       SQL_ARGS(SQL_STR(session), SQL_STR(message->turn), SQL_INT(clock_wall_ms()),
                                SQL_STR(str_from(role_names[message->role])),
                                SQL_STR(message->text), SQL_STR_OR_NULL(details)));
    }
    database_sync(store->database, done, context);
}

static void close_store(struct store *interface)
{
    struct sqlite_store *store = from_interface(interface);
    database_close(store->database);
    free(store);
}

struct store *sqlite_store_open(struct event_base *loop, struct str folder, struct error *error)
{
    static const struct database_schema schema = {schema_steps, COUNT_OF(schema_steps)};
    AUTO(buf_release) struct buf path = {0};
    buf_printf(&path, "%.*s/sessions.sqlite", STR_ARG(folder));
    struct database *database = database_open(loop, path.data, &schema, error);
    if (!database)
        return NULL;
    struct sqlite_store *store = NEW(struct sqlite_store);
    *store = (struct sqlite_store){{load_messages, append_messages, close_store}, loop, database};
    return &store->interface;
}
