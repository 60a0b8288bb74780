/* A folder of memory on disk: notes, passages of files, their words and their vectors.
 *
 * The first statement that fails is remembered and those after it do nothing, so a piece of work is
 * written straight through and checked once, by shelf_finish(). Open and close a shelf on the
 * loop's thread; in between, any one thread may use it. */
#ifndef OCL_MEMORY_SHELF_H
#define OCL_MEMORY_SHELF_H

#include "engine/core/database.h"
#include "stdlib/base/vec.h"

#include <sys/types.h>

struct shelf {
    struct str folder;
    struct database *database;
    struct str mapped; /* the index file that was last searched */
    ino_t mapped_inode;
    bool writing;
    bool failed;
    struct error error;
};

/* Makes the folder and its database if need be. A newer format is refused and left as it is. */
MUST_USE bool shelf_open(struct shelf *shelf, struct event_base *loop, struct str folder,
                         struct error *error);
/* The same, but where there is no database it makes nothing, and the shelf is left zeroed. */
MUST_USE bool shelf_open_existing(struct shelf *shelf, struct event_base *loop, struct str folder,
                                  struct error *error);
/* Accepts a zeroed shelf. */
void shelf_close(struct shelf *shelf);

/* The content of a file that is never made shorter. It stays mapped until another is, or until
 * shelf_unmap(), since mapping an index costs more than searching it. */
struct str shelf_map(struct shelf *shelf, int fd, const char *path);
void shelf_unmap(struct shelf *shelf);

/* Takes the write lock until shelf_finish(). */
void shelf_begin(struct shelf *shelf);
/* Puts what was written on disk, or undoes it and reports the first failure. */
MUST_USE bool shelf_finish(struct shelf *shelf, struct error *error);
/* Logs a cause, which names paths of the host, and replaces it with one for the model to read. */
void shelf_keep_from_model(struct error *error);
/* Both of those. */
MUST_USE bool shelf_finish_for_model(struct shelf *shelf, struct error *error);
/* Records a failure of a file beside the database, from errno, unless ok. Returns ok. */
bool shelf_check(struct shelf *shelf, bool ok, const char *path);

/* As in database.h. Bytes are bound with SQL_STR() and read as CAST(? AS BLOB). */
void shelf_run(struct shelf *shelf, const char *sql, const struct sql_arg *args);
void shelf_rows(struct shelf *shelf, const char *sql, const struct sql_arg *args,
                bool (*on_row)(void *context, sqlite3_stmt *row), void *context);
int64_t shelf_int(struct shelf *shelf, const char *sql, const struct sql_arg *args);
/* The first column of every row. */
struct strs shelf_texts(struct shelf *shelf, const char *sql, const struct sql_arg *args,
                        struct arena *arena);

/* Valid until the next row. */
struct str shelf_blob(sqlite3_stmt *row, int column);

/* A list as one parameter, for: scope IN SQL_LIST("?1") */
struct str shelf_list(struct arena *arena, const struct strs *items);
#define SQL_LIST(parameter) "(SELECT value FROM json_each(" parameter "))"

/* Drops the cached vectors of texts that are gone. Within a write. */
void shelf_sweep(struct shelf *shelf);

#endif
