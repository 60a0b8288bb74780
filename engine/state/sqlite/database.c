#include "engine/state/sqlite/database.h"

#include "engine/os/log.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/map.h"
#include "stdlib/base/vec.h"

#include <stdlib.h>

enum {
    BUSY_TIMEOUT_MS = 5000, /* a worker and its replacement share a file during a reload */
    UNAWAITED_COMMIT_MS = 100,
    PROBE_MS = 3000,
};

struct waiter {
    void (*done)(void *context, const struct error *error);
    void *context;
};

struct batch {
    struct arena arena;
    VEC(struct waiter) waiters;
    bool begun;
    bool failed;
    struct error error;
};

struct database {
    sqlite3 *sqlite;
    struct str path;
    const struct database_schema *schema;
    bool is_current;       /* it has had all of the schema's steps */
    struct map statements; /* by their SQL */
    struct batch batch;
    struct timer commit_timer;
    bool healthy;
    struct timer probe_timer;
    struct buf probe; /* a statement that writes, and changes nothing */
};

static bool sqlite_failed(const struct database *database, struct error *error)
{
    return error_set(error, "%s: %s", database->path.ptr, sqlite3_errmsg(database->sqlite));
}

static sqlite3_stmt *prepare(struct database *database, const char *sql, const struct sql_arg *args)
{
    sqlite3_stmt *statement = map_get(&database->statements, str_from(sql));
    if (!statement) {
        if (sqlite3_prepare_v3(database->sqlite, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                               NULL) != SQLITE_OK)
            return NULL;
        map_put(&database->statements, str_from(sql), statement);
    }
    for (int i = 0; args && args[i].type != SQL_ARG_END; i++) {
        if (args[i].type == SQL_ARG_INT)
            sqlite3_bind_int64(statement, i + 1, args[i].number);
        else if (args[i].type == SQL_ARG_NULL)
            sqlite3_bind_null(statement, i + 1);
        else
            sqlite3_bind_text64(statement, i + 1, str_ptr(args[i].text), args[i].text.len,
                                SQLITE_STATIC, SQLITE_UTF8);
    }
    return statement;
}

bool database_read(struct database *database, const char *sql, const struct sql_arg *args,
                   bool (*on_row)(void *context, sqlite3_stmt *row), void *context,
                   struct error *error)
{
    sqlite3_stmt *statement = prepare(database, sql, args);
    if (!statement)
        return sqlite_failed(database, error);
    int result = sqlite3_step(statement);
    while (result == SQLITE_ROW && on_row && on_row(context, statement))
        result = sqlite3_step(statement);
    bool ok = result == SQLITE_ROW || result == SQLITE_DONE || sqlite_failed(database, error);
    sqlite3_reset(statement);
    /* Within a batch, its commit reports the failure. */
    if (result == SQLITE_CORRUPT && !database->batch.begun) {
        database->healthy = false;
        timer_start(&database->probe_timer, PROBE_MS);
    }
    /* After an I/O error even in a query, SQLite may roll back, and would then commit each of the
     * batch's later writes by itself. */
    if (!ok && database->batch.begun && !database->batch.failed &&
        sqlite3_get_autocommit(database->sqlite)) {
        database->batch.failed = true;
        database->batch.error = *error;
    }
    return ok;
}

struct str database_column(sqlite3_stmt *row, int column, struct arena *arena)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return arena_copy(arena, (struct str){text, (size_t)sqlite3_column_bytes(row, column)});
}

struct scalar {
    struct arena *arena; /* NULL for a number */
    struct str text;
    int64_t number;
};

static bool take_scalar(void *context, sqlite3_stmt *row)
{
    struct scalar *scalar = context;
    if (scalar->arena)
        scalar->text = database_column(row, 0, scalar->arena);
    else
        scalar->number = sqlite3_column_int64(row, 0);
    return false;
}

bool database_read_int(struct database *database, const char *sql, const struct sql_arg *args,
                       int64_t *number, struct error *error)
{
    struct scalar scalar = {0};
    bool ok = database_read(database, sql, args, take_scalar, &scalar, error);
    *number = scalar.number;
    return ok;
}

bool database_read_text(struct database *database, const char *sql, const struct sql_arg *args,
                        struct arena *arena, struct str *text, struct error *error)
{
    struct scalar scalar = {.arena = arena, .text = STR("")};
    bool ok = database_read(database, sql, args, take_scalar, &scalar, error);
    *text = scalar.text;
    return ok;
}

static bool put_row(void *json, sqlite3_stmt *row)
{
    json_open_object(json, NULL);
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        if (sqlite3_column_type(row, i) == SQLITE_INTEGER)
            json_put_int(json, sqlite3_column_name(row, i), sqlite3_column_int64(row, i));
        else
            json_put_str(json, sqlite3_column_name(row, i),
                         str_from((const char *)sqlite3_column_text(row, i)));
    }
    json_close_object(json);
    return true;
}

bool database_put_rows(struct database *database, const char *sql, const struct sql_arg *args,
                       struct buf *json, struct error *error)
{
    return database_read(database, sql, args, put_row, json, error);
}

bool database_run_script(struct database *database, const char *sql, struct error *error)
{
    return sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ||
           sqlite_failed(database, error);
}

static bool take_version(void *version, sqlite3_stmt *row)
{
    *(size_t *)version = (uint32_t)sqlite3_column_int(row, 0);
    return false;
}

static bool read_version(struct database *database, size_t *version, struct error *error)
{
    const struct database_schema *schema = database->schema;
    if (!database_read(database, "PRAGMA user_version", NULL, take_version, version, error))
        return false;
    return *version <= schema->step_count ||
           error_set(error, "%s has format version %zu, from a newer release; this one reads %zu",
                     database->path.ptr, *version, schema->step_count);
}

static bool migrate(struct database *database, struct error *error)
{
    const struct database_schema *schema = database->schema;
    size_t version = 0;
    if (!database_run_script(database, "BEGIN IMMEDIATE", error) ||
        !read_version(database, &version, error))
        return false;
    for (; version < schema->step_count; version++) {
        if (!database_run_script(database, schema->steps[version], error))
            return false;
    }
    AUTO(buf_release) struct buf finish = {0};
    buf_printf(&finish, "PRAGMA user_version = %zu; COMMIT", version);
    database->is_current = database_run_script(database, finish.data, error);
    return database->is_current;
}

static void run_in_batch(struct database *database, const char *sql, const struct sql_arg *args)
{
    struct batch *batch = &database->batch;
    batch->failed = batch->failed || !database_read(database, sql, args, NULL, NULL, &batch->error);
}

void database_lock(struct database *database)
{
    if (database->batch.begun)
        return;
    database->batch.begun = true;
    database->batch.failed = !database->is_current && !migrate(database, &database->batch.error);
    run_in_batch(database, "BEGIN IMMEDIATE", NULL);
    if (!database->batch.waiters.count)
        timer_start(&database->commit_timer, UNAWAITED_COMMIT_MS);
}

int64_t database_write(struct database *database, const char *sql, const struct sql_arg *args)
{
    database_lock(database);
    run_in_batch(database, sql, args);
    return sqlite3_last_insert_rowid(database->sqlite);
}

void database_fail(struct database *database, const struct error *error)
{
    struct batch *batch = &database->batch;
    if (!batch->failed)
        batch->error = *error;
    batch->begun = batch->failed = true;
    timer_soon(&database->commit_timer);
}

void database_sync(struct database *database,
                   void (*done)(void *context, const struct error *error), void *context)
{
    struct batch *batch = &database->batch;
    *VEC_PUSH(&batch->arena, &batch->waiters) = (struct waiter){done, context};
    timer_soon(&database->commit_timer);
}

static struct batch commit(struct database *database)
{
    if (database->batch.begun) {
        run_in_batch(database, "COMMIT", NULL);
        if (!sqlite3_get_autocommit(database->sqlite))
            sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
        if (database->batch.failed && database->healthy)
            log_error("cannot store", LOG_TEXT("cause", database->batch.error.message));
        database->healthy = !database->batch.failed;
    }
    struct batch ended = database->batch;
    database->batch = (struct batch){0};
    return ended;
}

static void on_commit_due(void *context)
{
    struct database *database = context;
    struct batch ended = commit(database);
    if (ended.failed)
        timer_start(&database->probe_timer, PROBE_MS);
    VEC_EACH (waiter, &ended.waiters)
        waiter->done(waiter->context, ended.failed ? &ended.error : NULL);
    arena_release(&ended.arena);
}

/* Whoever heeds database_healthy() stops writing, so recovery has to be looked for. */
static void probe(void *context)
{
    struct database *database = context;
    if (!database->healthy)
        database_write(database, database->probe.data, NULL);
}

void database_flush(struct database *database)
{
    while (database && database->batch.waiters.count)
        on_commit_due(database);
}

bool database_is_current(const struct database *database)
{
    return database->is_current;
}

bool database_healthy(const struct database *database)
{
    return database->healthy;
}

static bool set_up(struct database *database, struct error *error)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(database->path.ptr, &database->sqlite, flags, NULL) != SQLITE_OK)
        return sqlite_failed(database, error);
    sqlite3_busy_timeout(database->sqlite, BUSY_TIMEOUT_MS);
    size_t version = 0;
    if (!read_version(database, &version, error) ||
        !database_run_script(database,
                             "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                             "PRAGMA cache_size = -256; PRAGMA temp_store = MEMORY;"
                             "PRAGMA journal_size_limit = 8388608",
                             error))
        return false;
    size_t oldest = database->schema->oldest_readable;
    database->is_current = version == database->schema->step_count;
    return database->is_current || (oldest && version >= oldest) || migrate(database, error);
}

struct database *database_open(struct event_base *loop, const char *path,
                               const struct database_schema *schema, struct error *error)
{
    struct database *database = NEW(struct database);
    database->path = str_clone(str_from(path));
    database->schema = schema;
    database->healthy = true;
    timer_init(&database->commit_timer, loop, on_commit_due, database);
    timer_init(&database->probe_timer, loop, probe, database);
    buf_printf(&database->probe, "PRAGMA user_version = %zu", schema->step_count);
    if (set_up(database, error))
        return database;
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    struct batch ended = commit(database);
    arena_release(&ended.arena);
    size_t cursor = 0;
    for (sqlite3_stmt *statement; (statement = map_next(&database->statements, &cursor));)
        sqlite3_finalize(statement);
    map_release(&database->statements);
    sqlite3_close(database->sqlite);
    timer_release(&database->commit_timer);
    timer_release(&database->probe_timer);
    buf_release(&database->probe);
    str_free(&database->path);
    free(database);
}
