/* The default store: sessions.sqlite in the agent's state folder. */
#include "engine/sessions/backend.h"
#include "engine/state/sqlite/database.h"

#include <stdlib.h>

static const char *const schema_steps[] = {
    "CREATE TABLE sessions ("
    "  key TEXT PRIMARY KEY, one_off INTEGER NOT NULL, active_ms INTEGER NOT NULL"
    ") STRICT, WITHOUT ROWID;"
    "CREATE INDEX sessions_by_activity ON sessions (one_off, active_ms);"
    "CREATE TABLE messages (id INTEGER PRIMARY KEY, session TEXT NOT NULL, line TEXT NOT NULL) "
    "STRICT;"
    "CREATE INDEX messages_by_session ON messages (session)",

    "CREATE TABLE blobs ("
    "  session TEXT NOT NULL, sha256 TEXT NOT NULL, bytes BLOB NOT NULL,"
    "  PRIMARY KEY (session, sha256)"
    ") STRICT",
};

_Static_assert(COUNT_OF(schema_steps) == STORE_FORMAT_VERSION, "each version is one step");

struct sqlite_backend {
    struct backend interface;
    struct event_base *loop;
    struct database *database;
};

struct reading {
    struct errand *errand;
    size_t bytes;
};

static bool take_line(void *context, sqlite3_stmt *row)
{
    struct reading *reading = context;
    struct errand *errand = reading->errand;
    struct str line = database_column(row, 1, &errand->arena);
    strs_push(&errand->arena, &errand->answer.lines, line);
    reading->bytes += line.len;
    if (reading->bytes >= STORE_PAGE_BYTES)
        errand->answer.cursor = (uint64_t)sqlite3_column_int64(row, 0);
    return !errand->answer.cursor;
}

static bool read_lines(struct database *database, const struct store_order *order,
                       struct errand *errand)
{
    return database_read(
        database, "SELECT id, line FROM messages WHERE session = ? AND id < ? ORDER BY id DESC",
        SQL_ARGS(SQL_STR(order->session), SQL_INT(order->cursor ? order->cursor : INT64_MAX)),
        take_line, &(struct reading){errand, 0}, &errand->error);
}

static bool take_bytes(void *context, sqlite3_stmt *row)
{
    struct errand *errand = context;
    errand->answer.bytes = database_column(row, 0, &errand->arena);
    return false;
}

static bool fetch_blob(struct database *database, const struct store_order *order,
                       struct errand *errand)
{
    return database_read(database, "SELECT bytes FROM blobs WHERE session = ? AND sha256 = ?",
                         SQL_ARGS(SQL_STR(order->session), SQL_STR(order->sha256)), take_bytes,
                         errand, &errand->error);
}

static bool take_session(void *context, sqlite3_stmt *row)
{
    struct errand *errand = context;
    *VEC_PUSH(&errand->arena, &errand->answer.sessions) =
        (struct session_entry){database_column(row, 0, &errand->arena),
                               (uint64_t)sqlite3_column_int64(row, 1), sqlite3_column_int(row, 2)};
    return true;
}

#define LISTING "SELECT key, active_ms, one_off FROM sessions WHERE one_off = ? ORDER BY active_ms"

static bool list_sessions(struct database *database, const struct store_order *order,
                          struct errand *errand)
{
    int64_t total;
    if (!database_read_int(database, "SELECT count(*) FROM sessions WHERE one_off = ?",
                           SQL_ARGS(SQL_INT(order->one_off)), &total, &errand->error))
        return false;
    errand->answer.total = (uint64_t)total;
    return database_read(database,
                         order->oldest_first ? LISTING " LIMIT ?" : LISTING " DESC LIMIT ?",
                         SQL_ARGS(SQL_INT(order->one_off), SQL_INT(order->limit)), take_session,
                         errand, &errand->error);
}

static void append_lines(struct database *database, const struct store_order *order)
{
    VEC_EACH (blob, &order->blobs)
        database_write(
            database, "INSERT OR REPLACE INTO blobs VALUES (?, ?, CAST(? AS BLOB))",
            SQL_ARGS(SQL_STR(order->session), SQL_STR(blob->sha256), SQL_STR(blob->bytes)));
    VEC_EACH (line, &order->lines)
        database_write(database, "INSERT INTO messages (session, line) VALUES (?, ?)",
                       SQL_ARGS(SQL_STR(order->session), SQL_STR(*line)));
    if (order->lines.count)
        database_write(
            database, "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)",
            SQL_ARGS(SQL_STR(order->session), SQL_INT(order->one_off), SQL_INT(order->active_ms)));
}

#define OF_REMOVED_SESSION                                                                         \
    " WHERE session = ?1 AND NOT EXISTS (SELECT 1 FROM sessions WHERE key = ?1)"

static void remove_session(struct database *database, const struct store_order *order)
{
    database_write(database, "DELETE FROM sessions WHERE key = ? AND active_ms <= ?",
                   SQL_ARGS(SQL_STR(order->session), SQL_INT(order->active_ms)));
    database_write(database, "DELETE FROM messages" OF_REMOVED_SESSION,
                   SQL_ARGS(SQL_STR(order->session)));
    database_write(database, "DELETE FROM blobs" OF_REMOVED_SESSION,
                   SQL_ARGS(SQL_STR(order->session)));
}

static void on_committed(void *context, const struct error *error)
{
    struct errand *errand = context;
    errand->failed = error;
    if (error)
        errand->error = *error;
    errand_end(errand);
}

static void run(struct backend *interface, const struct store_order *order, backend_done *done,
                void *context)
{
    struct sqlite_backend *backend = CONTAINER_OF(interface, struct sqlite_backend, interface);
    struct errand *errand = errand_new(done, context);
    if (order->verb == STORE_APPEND || order->verb == STORE_REMOVE) {
        (order->verb == STORE_APPEND ? append_lines : remove_session)(backend->database, order);
        database_sync(backend->database, on_committed, errand);
        return;
    }
    if (order->verb == STORE_READ)
        errand->failed = !read_lines(backend->database, order, errand);
    else if (order->verb == STORE_FETCH)
        errand->failed = !fetch_blob(backend->database, order, errand);
    else
        errand->failed = !list_sessions(backend->database, order, errand);
    errand_end_soon(errand, backend->loop);
}

static void close_backend(struct backend *interface)
{
    struct sqlite_backend *backend = CONTAINER_OF(interface, struct sqlite_backend, interface);
    database_close(backend->database);
    free(backend);
}

struct backend *sqlite_backend_open(struct event_base *loop, struct str folder, struct error *error)
{
    static const struct database_schema schema = {schema_steps, COUNT_OF(schema_steps),
                                                  .oldest_readable = 1};
    AUTO(buf_release) struct buf path = {0};
    buf_printf(&path, "%.*s/" SESSIONS_DATABASE, STR_ARG(folder));
    struct database *database = database_open(loop, path.data, &schema, error);
    if (!database)
        return NULL;
    struct sqlite_backend *backend = NEW(struct sqlite_backend);
    *backend = (struct sqlite_backend){{run, close_backend}, loop, database};
    return &backend->interface;
}
