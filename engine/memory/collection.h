/* A folder of memory on disk: notes, passages of files, their words and their vectors.
 *
 * The first statement that fails is remembered and those after it do nothing, so a piece of work is
 * written straight through and checked once, by collection_finish(). Open and close a collection on
 * the loop's thread; in between, any one thread may use it. */
#ifndef OCL_MEMORY_COLLECTION_H
#define OCL_MEMORY_COLLECTION_H

#include "engine/state/sqlite/database.h"
#include "stdlib/base/vec.h"

#include <sys/types.h>

struct collection {
    struct str folder;
    struct database *database;
    struct str mapped; /* the index file that was last searched */
    ino_t mapped_inode;
    bool writing;
    bool failed;
    struct error error;
};

/* Makes the folder and its database if need be. A newer format is refused and left as it is. */
MUST_USE bool collection_open(struct collection *collection, struct event_base *loop,
                              struct str folder, struct error *error);
/* The same, but where there is no database it makes nothing, and the collection is left zeroed. */
MUST_USE bool collection_open_existing(struct collection *collection, struct event_base *loop,
                                       struct str folder, struct error *error);
/* Accepts a zeroed collection. */
void collection_close(struct collection *collection);

/* The content of a file that is never made shorter. It stays mapped until another is, or until
 * collection_unmap(), since mapping an index costs more than searching it. */
struct str collection_map(struct collection *collection, int fd, const char *path);
void collection_unmap(struct collection *collection);

/* Takes the write lock until collection_finish(). */
void collection_begin(struct collection *collection);
/* Puts what was written on disk, or undoes it and reports the first failure. */
MUST_USE bool collection_finish(struct collection *collection, struct error *error);
/* Logs a cause, which names paths of the host, and replaces it with one for the model to read. */
void collection_keep_from_model(struct error *error);
/* Both of those. */
MUST_USE bool collection_finish_for_model(struct collection *collection, struct error *error);
/* Records a failure of a file beside the database, from errno, unless ok. Returns ok. */
bool collection_check(struct collection *collection, bool ok, const char *path);

/* As in database.h. Bytes are bound with SQL_STR() and read as CAST(? AS BLOB). */
void collection_run(struct collection *collection, const char *sql, const struct sql_arg *args);
void collection_rows(struct collection *collection, const char *sql, const struct sql_arg *args,
                     bool (*on_row)(void *context, sqlite3_stmt *row), void *context);
int64_t collection_int(struct collection *collection, const char *sql, const struct sql_arg *args);
/* The first column of every row. */
struct strs collection_texts(struct collection *collection, const char *sql,
                             const struct sql_arg *args, struct arena *arena);

/* Valid until the next row. */
struct str collection_blob(sqlite3_stmt *row, int column);

/* A list as one parameter, for: scope IN SQL_LIST("?1") */
struct str collection_list(struct arena *arena, const struct strs *items);
#define SQL_LIST(parameter) "(SELECT value FROM json_each(" parameter "))"

/* Drops the cached vectors of texts that are gone. Within a write. */
void collection_sweep(struct collection *collection);

#endif
