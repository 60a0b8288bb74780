/* An SQLite database whose writes share their commits: all that is written in one pass of the event
 * loop goes to disk with one fsync, or fails together. */
#ifndef OCL_STATE_SQLITE_DATABASE_H
#define OCL_STATE_SQLITE_DATABASE_H

#include "engine/os/loop.h"
#include "stdlib/base/arena.h"
#include "stdlib/base/buf.h"
#include "stdlib/base/error.h"

#include <sqlite3.h>

struct database;

/* Step n takes a database from format version n to n + 1. A step that has been released never
 * changes. */
struct database_schema {
    const char *const *steps;
    size_t step_count;
    /* If set, a file of this version or later is read as it is, until it is first written to. */
    size_t oldest_readable;
};

/* Opens or creates the file and brings it up to date. One from a newer release is refused and left
 * as it is. The schema is borrowed until it is closed. NULL on failure. */
struct database *database_open(struct event_base *loop, const char *path,
                               const struct database_schema *schema, struct error *error);
/* Commits what is written, without calling back. Accepts NULL. */
void database_close(struct database *database);

/* False while it is read in an older format; see oldest_readable. */
bool database_is_current(const struct database *database);

/* Runs statements at once, and keeps none prepared. For a database that was just opened. */
MUST_USE bool database_run_script(struct database *database, const char *sql, struct error *error);

/* A statement's parameters, in order: SQL_ARGS(SQL_STR(key), SQL_INT(now)). */
struct sql_arg {
    enum { SQL_ARG_END, SQL_ARG_TEXT, SQL_ARG_INT, SQL_ARG_NULL } type;
    struct str text;
    int64_t number;
};

#define SQL_STR(value) ((struct sql_arg){.type = SQL_ARG_TEXT, .text = (value)})
#define SQL_STR_OR_NULL(value)                                                                     \
    ((struct sql_arg){.type = (value).len ? SQL_ARG_TEXT : SQL_ARG_NULL, .text = (value)})
#define SQL_INT(value) ((struct sql_arg){.type = SQL_ARG_INT, .number = (int64_t)(value)})
#define SQL_ARGS(...) ((const struct sql_arg[]){__VA_ARGS__, {SQL_ARG_END, {0}, 0}})

/* In all of these, sql is a literal, which is prepared once, and args may be NULL. */

/* Calls on_row for each row until it returns false. Sees writes that are not yet committed. */
MUST_USE bool database_read(struct database *database, const char *sql, const struct sql_arg *args,
                            bool (*on_row)(void *context, sqlite3_stmt *row), void *context,
                            struct error *error);
/* A copy of a text column; empty for NULL. */
struct str database_column(sqlite3_stmt *row, int column, struct arena *arena);

/* The first column of the first row: 0, or empty, if there is none. */
MUST_USE bool database_read_int(struct database *database, const char *sql,
                                const struct sql_arg *args, int64_t *number, struct error *error);
MUST_USE bool database_read_text(struct database *database, const char *sql,
                                 const struct sql_arg *args, struct arena *arena, struct str *text,
                                 struct error *error);

/* Writes each row as an object in an open JSON array, with the columns' names as keys. */
MUST_USE bool database_put_rows(struct database *database, const char *sql,
                                const struct sql_arg *args, struct buf *json, struct error *error);
/* A column of milliseconds as an ISO 8601 time. */
#define SQL_TIME(column) "strftime('%Y-%m-%dT%H:%M:%SZ', " column " / 1000, 'unixepoch')"

/* Joins the open batch, and returns the id of the last row inserted. A failure shows when the batch
 * commits, which it does within a moment even if nobody waits for it. */
int64_t database_write(struct database *database, const char *sql, const struct sql_arg *args);

/* Keeps other processes from writing until the open batch ends, so that what is read stays true. */
void database_lock(struct database *database);

/* Fails the open batch, for a write that cannot be made since what it depends on cannot be read. */
void database_fail(struct database *database, const struct error *error);

/* Calls back from the loop once the open batch is on disk, with a NULL error, or has failed. */
void database_sync(struct database *database,
                   void (*done)(void *context, const struct error *error), void *context);

/* Commits now, and calls back now, until nobody waits. For when the loop has stopped. Accepts NULL.
 */
void database_flush(struct database *database);

/* False from a failed commit, or a read that met damage, until the next good commit. */
bool database_healthy(const struct database *database);

#endif
