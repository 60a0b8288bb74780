/* Tables in a single node's database. A call is carried out at once, and answered after the commit.
 */
#include "engine/state/sqlite/database.h"
#include "engine/state/tables/backend.h"
#include "engine/state/tables/codec.h"

#include <stdlib.h>

static const struct statements {
    const char *create, *scan, *get, *put, *delete, *add;
} statements[TABLE_COUNT] = {
#define TABLE(constant, name, ...)                                                                 \
    [TABLE_##constant] = {                                                                         \
        "CREATE TABLE IF NOT EXISTS table_" name                                                   \
        " (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT, WITHOUT ROWID",                       \
        "SELECT key, json FROM table_" name " WHERE key >= ? AND key < ? ORDER BY key",            \
        "SELECT json FROM table_" name " WHERE key = ?",                                           \
        "REPLACE INTO table_" name " VALUES (?, ?)",                                               \
        "DELETE FROM table_" name " WHERE key = ?",                                                \
        "INSERT INTO table_" name " VALUES (?1, ?2) ON CONFLICT DO UPDATE"                         \
        " SET json = json_set(json, '$.' || ?3, (json ->> ?3) + (?2 ->> ?3))",                     \
    },
#include "engine/state/tables/tables.def"
#undef TABLE
};

struct sqlite_tables {
    struct tables tables;
    struct database *database;
};

static struct database *database_of(struct tables *tables)
{
    return CONTAINER_OF(tables, struct sqlite_tables, tables)->database;
}

struct reading {
    struct table_call *call;
    struct str prefix;
    bool ok;
    struct error error;
};

static bool take_row(void *call, sqlite3_stmt *row)
{
    table_call_found(call, str_from((const char *)sqlite3_column_text(row, 0)),
                     str_from((const char *)sqlite3_column_text(row, 1)));
    return true;
}

static void read_rows(struct reading *reading)
{
    struct table_call *call = reading->call;
    struct str end = ARENA_CONCAT(&call->arena, reading->prefix, STR(ROW_KEY_END));
    call->answer.found.count = 0;
    reading->ok = database_read(database_of(call->tables), statements[call->answer.table].scan,
                                SQL_ARGS(SQL_STR(reading->prefix), SQL_STR(end)), take_row, call,
                                &reading->error);
}

/* A database that cannot commit can still be read, but the rows may have had the lost writes. */
static void on_read_settled(void *context, const struct error *commit_error)
{
    struct reading *reading = context;
    if (commit_error)
        read_rows(reading);
    table_call_end(reading->call, reading->ok ? NULL : &reading->error);
}

static void scan(struct tables *tables, UNUSED enum table table, struct str prefix,
                 struct table_call *call)
{
    struct reading *reading = ARENA_NEW(&call->arena, struct reading);
    *reading = (struct reading){call, .prefix = arena_copy(&call->arena, prefix)};
    read_rows(reading);
    database_sync(database_of(tables), on_read_settled, reading);
}

static void on_committed(void *call, const struct error *error)
{
    table_call_end(call, error);
}

static void answer_write(struct table_call *call, bool applied)
{
    if (!call)
        return;
    call->answer.applied = applied;
    database_sync(database_of(call->tables), on_committed, call);
}

static bool read_json(struct tables *tables, enum table table, struct str key, struct arena *arena,
                      struct str *json, struct error *error)
{
    return database_read_text(database_of(tables), statements[table].get, SQL_ARGS(SQL_STR(key)),
                              arena, json, error);
}

/* A write that changes nothing is left out, and so costs no commit. */
static void swap(struct tables *tables, enum table table, struct str key, struct str expected,
                 struct str json, struct table_call *call)
{
    struct database *database = database_of(tables);
    AUTO(arena_release) struct arena arena = {0};
    bool is_conditional = !str_is(expected, ANY_ROW);
    if (is_conditional)
        database_lock(database);
    struct str stored;
    struct error error;
    bool read = read_json(tables, table, key, &arena, &stored, &error);
    bool applies = read && (!is_conditional || str_eq(stored, expected));
    if (!read)
        database_fail(database, &error);
    else if (applies && json.len && !str_eq(json, stored))
        database_write(database, statements[table].put, SQL_ARGS(SQL_STR(key), SQL_STR(json)));
    else if (applies && !json.len && stored.len)
        database_write(database, statements[table].delete, SQL_ARGS(SQL_STR(key)));
    else if (!applies && call && stored.len)
        table_call_found(call, key, stored);
    answer_write(call, applies);
}

static void add(struct tables *tables, enum table table, struct str key, struct str json,
                struct table_call *call)
{
    database_write(database_of(tables), statements[table].add,
                   SQL_ARGS(SQL_STR(key), SQL_STR(json),
                            SQL_STR(RECORD_JSON_KEY(table_specs[table].counter))));
    answer_write(call, true);
}

/* It keeps no copy, since a command may delete rows while the engine runs. */
static bool has_row(struct tables *tables, enum table table, struct str key, bool *has,
                    struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str json;
    bool read = read_json(tables, table, key, &arena, &json, error);
    *has = json.len > 0;
    return read;
}

static void free_tables(struct tables *tables)
{
    free(CONTAINER_OF(tables, struct sqlite_tables, tables));
}

struct tables *tables_in_database(struct event_base *loop, struct database *database,
                                  const struct limits *limits, struct error *error)
{
    static const struct table_backend backend = {scan, swap, add, has_row, free_tables};
    AUTO(buf_release) struct buf script = {0};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        buf_printf(&script, "%s%s;", table ? "" : "BEGIN;", statements[table].create);
    buf_add(&script, STR("COMMIT"));
    if (!database_run_script(database, script.data, error))
        return NULL;
    struct sqlite_tables *own = NEW(struct sqlite_tables);
    tables_init(&own->tables, &backend, loop, limits);
    own->database = database;
    return &own->tables;
}
