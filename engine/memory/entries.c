#include "engine/memory/entries.h"

#include "engine/memory/words.h"
#include "engine/os/clock.h"
#include "engine/os/paths.h"

static void add(struct collection *collection, const struct note *entry, const char *standing,
                uint32_t first_line, uint32_t last_line)
{
    AUTO(arena_release) struct arena arena = {0};
    collection_begin(collection);
    collection_run(collection, "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   SQL_ARGS(SQL_STR(entry->scope), SQL_STR(entry->path),
                            SQL_STR(digest_name(&arena, entry->text)), SQL_INT(first_line),
                            SQL_INT(last_line), SQL_STR(entry->author),
                            SQL_STR_OR_NULL(entry->session), SQL_INT(entry->by_guest),
                            SQL_INT(entry->written_ms), SQL_STR_OR_NULL(str_from(standing)),
                            SQL_STR(entry->text)));
    int64_t id = collection_int(collection, "SELECT last_insert_rowid()", NULL);
    collection_run(collection, "INSERT INTO words (rowid, text) VALUES (?, ?)",
                   SQL_ARGS(SQL_INT(id), SQL_STR(words_fold(&arena, entry->text))));
}

void entries_add_passage(struct collection *collection, const struct memory_hit *passage)
{
    struct note entry = {.path = passage->path,
                         .scope = passage->scope,
                         .text = passage->text,
                         .written_ms = (uint64_t)clock_wall_ms()};
    add(collection, &entry, NULL, passage->first_line, passage->last_line);
}

void entries_put_note(struct collection *collection, const struct note *note, const char *standing)
{
    entries_remove(collection, note->path);
    if (note->text.len)
        add(collection, note, standing, 0, 0);
}

void entries_remove(struct collection *collection, struct str path)
{
    collection_begin(collection);
    collection_run(collection, "DELETE FROM entries WHERE path = ?", SQL_ARGS(SQL_STR(path)));
}

#define WRITTEN SQL_TIME("written_ms")
#define HIT_COLUMNS "path, scope, text, author, " WRITTEN ", by_guest, first_line, last_line"

struct reading {
    struct arena *arena;
    struct memory_hits *hits;
    struct memory_hit *hit;
};

static bool take_hit(void *context, sqlite3_stmt *row)
{
    struct reading *reading = context;
    reading->hit = VEC_PUSH(reading->arena, reading->hits);
    *reading->hit = (struct memory_hit){
        .path = database_column(row, 0, reading->arena),
        .scope = database_column(row, 1, reading->arena),
        .text = database_column(row, 2, reading->arena),
        .author = database_column(row, 3, reading->arena),
        .written = database_column(row, 4, reading->arena),
        .by_guest = sqlite3_column_int(row, 5),
        .first_line = (uint32_t)sqlite3_column_int(row, 6),
        .last_line = (uint32_t)sqlite3_column_int(row, 7),
    };
    return false;
}

struct memory_hit *entries_read(struct collection *collection, int64_t id, struct memory_hits *hits,
                                struct arena *arena)
{
    struct reading reading = {arena, hits, NULL};
    collection_rows(collection, "SELECT " HIT_COLUMNS " FROM entries WHERE id = ?",
                    SQL_ARGS(SQL_INT(id)), take_hit, &reading);
    return reading.hit;
}
