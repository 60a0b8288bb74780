#include "engine/memory/collection.h"

#include "engine/memory/stored.h"
#include "engine/os/log.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"

#include <sys/mman.h>
#include <sys/stat.h>

static const char *const schema_steps[] = {
    /* A note, or a passage of a file. Its text never changes: a correction is a new entry. A note's
     * standing is 'original', 'copy' of the cluster's, or 'unlisted' while that lists its notes. */
    "CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL,"
    " path TEXT NOT NULL, hash TEXT NOT NULL, first_line INTEGER NOT NULL,"
    " last_line INTEGER NOT NULL, author TEXT NOT NULL, session TEXT, by_guest INTEGER NOT NULL,"
    " written_ms INTEGER NOT NULL, standing TEXT, text TEXT NOT NULL);"
    "CREATE INDEX entries_by_standing ON entries (standing) WHERE standing IS NOT NULL;"
    "CREATE INDEX entries_by_scope ON entries (scope);"
    "CREATE INDEX entries_by_path ON entries (path, hash);"
    "CREATE INDEX entries_by_hash ON entries (hash);"
    "CREATE INDEX entries_by_session ON entries (session) WHERE session IS NOT NULL;"
    "CREATE VIRTUAL TABLE words USING fts5(text, tokenize = 'porter unicode61');"
    "CREATE TABLE cluster (position TEXT NOT NULL);"
    "CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;"
    /* Each agent has its own vectors. Entries up to "reached" have been offered to its model. */
    "CREATE TABLE spaces (id INTEGER PRIMARY KEY, agent TEXT NOT NULL UNIQUE, model TEXT NOT NULL,"
    " dimensions INTEGER NOT NULL DEFAULT 0, reached INTEGER NOT NULL DEFAULT 0,"
    " index_stamp INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE vectors (hash TEXT NOT NULL, space INTEGER NOT NULL, vector BLOB NOT NULL,"
    " UNIQUE (hash, space));"
    "CREATE TABLE orphans (hash TEXT PRIMARY KEY) WITHOUT ROWID;"
    /* Places in a space's index file. A stale one has yet to be written there. */
    "CREATE TABLE slots (space INTEGER NOT NULL, slot INTEGER NOT NULL, entry INTEGER,"
    " stale INTEGER NOT NULL, PRIMARY KEY (space, slot)) WITHOUT ROWID;"
    "CREATE INDEX slots_by_entry ON slots (entry, space);"
    "CREATE INDEX stale_slots ON slots (space) WHERE stale;"
    "CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN"
    " DELETE FROM words WHERE rowid = old.id;"
    " UPDATE slots SET entry = NULL, stale = 1 WHERE entry = old.id;"
    " INSERT OR IGNORE INTO orphans VALUES (old.hash); END",
};

bool collection_open(struct collection *collection, struct event_base *loop, struct str folder,
                     struct error *error)
{
    static const struct database_schema schema = {schema_steps,
                                                  .step_count = COUNT_OF(schema_steps)};
    AUTO(buf_release) struct buf path = {0};
    buf_printf(&path, "%.*s/" MEMORY_DATABASE, STR_ARG(folder));
    *collection = (struct collection){.folder = str_clone(folder)};
    if (folder_make(collection->folder.ptr, S_IRWXU, error))
        collection->database = database_open(loop, path.data, &schema, error);
    if (collection->database &&
        database_read(collection->database, "PRAGMA secure_delete = ON", NULL, NULL, NULL, error))
        return true;
    collection_close(collection);
    return false;
}

bool collection_open_existing(struct collection *collection, struct event_base *loop,
                              struct str folder, struct error *error)
{
    *collection = (struct collection){0};
    return !memory_exists(folder) || collection_open(collection, loop, folder, error);
}

void collection_unmap(struct collection *collection)
{
    if (collection->mapped.len)
        munmap((void *)collection->mapped.ptr, collection->mapped.len);
    collection->mapped = (struct str){0};
}

struct str collection_map(struct collection *collection, int fd, const char *path)
{
    struct stat status;
    if (!collection_check(collection, fstat(fd, &status) == 0, path) || !status.st_size)
        return STR("");
    size_t size = (size_t)status.st_size;
    if (status.st_ino != collection->mapped_inode)
        collection_unmap(collection);
    void *bytes = collection->mapped.len ? mremap((void *)collection->mapped.ptr,
                                                  collection->mapped.len, size, MREMAP_MAYMOVE)
                                         : mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (!collection_check(collection, bytes != MAP_FAILED, path))
        return STR("");
    collection->mapped = (struct str){bytes, size};
    collection->mapped_inode = status.st_ino;
    return collection->mapped;
}

void collection_close(struct collection *collection)
{
    collection_unmap(collection);
    database_close(collection->database);
    str_free(&collection->folder);
    *collection = (struct collection){0};
}

void collection_rows(struct collection *collection, const char *sql, const struct sql_arg *args,
                     bool (*on_row)(void *context, sqlite3_stmt *row), void *context)
{
    if (!collection->failed &&
        !database_read(collection->database, sql, args, on_row, context, &collection->error))
        collection->failed = true;
}

void collection_run(struct collection *collection, const char *sql, const struct sql_arg *args)
{
    collection_rows(collection, sql, args, NULL, NULL);
}

void collection_begin(struct collection *collection)
{
    if (!collection->writing)
        collection_run(collection, "BEGIN IMMEDIATE", NULL);
    collection->writing = true;
}

bool collection_finish(struct collection *collection, struct error *error)
{
    if (collection->writing)
        collection_run(collection, "COMMIT", NULL);
    bool ok = !collection->failed;
    if (!ok) {
        *error = collection->error;
        collection->failed = false;
        /* This fails in turn, harmlessly, if there is nothing to undo. */
        collection_run(collection, "ROLLBACK", NULL);
    }
    collection->writing = collection->failed = false;
    return ok;
}

void collection_keep_from_model(struct error *error)
{
    log_error("memory failed", LOG_TEXT("cause", error->message));
    error_format(error, 0, "memory is out of order; the engine's log says why");
}

bool collection_finish_for_model(struct collection *collection, struct error *error)
{
    bool ok = collection_finish(collection, error);
    if (!ok)
        collection_keep_from_model(error);
    return ok;
}

bool collection_check(struct collection *collection, bool ok, const char *path)
{
    if (!ok && !collection->failed) {
        error_from_errno(&collection->error, "%s", path);
        collection->failed = true;
    }
    return ok;
}

static bool take_int(void *number, sqlite3_stmt *row)
{
    *(int64_t *)number = sqlite3_column_int64(row, 0);
    return false;
}

int64_t collection_int(struct collection *collection, const char *sql, const struct sql_arg *args)
{
    int64_t number = 0;
    collection_rows(collection, sql, args, take_int, &number);
    return number;
}

struct text_column {
    struct arena *arena;
    struct strs texts;
};

static bool take_text(void *context, sqlite3_stmt *row)
{
    struct text_column *column = context;
    strs_push(column->arena, &column->texts, database_column(row, 0, column->arena));
    return true;
}

struct strs collection_texts(struct collection *collection, const char *sql,
                             const struct sql_arg *args, struct arena *arena)
{
    struct text_column column = {.arena = arena};
    collection_rows(collection, sql, args, take_text, &column);
    return column.texts;
}

struct str collection_blob(sqlite3_stmt *row, int column)
{
    const char *bytes = sqlite3_column_blob(row, column);
    return (struct str){bytes, (size_t)sqlite3_column_bytes(row, column)};
}

struct str collection_list(struct arena *arena, const struct strs *items)
{
    AUTO(buf_release) struct buf json = {0};
    json_put_strs(&json, NULL, items);
    return arena_copy(arena, buf_str(&json));
}

void collection_sweep(struct collection *collection)
{
    collection_run(collection,
                   "DELETE FROM vectors WHERE hash IN (SELECT hash FROM orphans"
                   " WHERE NOT EXISTS (SELECT 1 FROM entries WHERE entries.hash = orphans.hash))",
                   NULL);
    collection_run(collection, "DELETE FROM orphans", NULL);
}
