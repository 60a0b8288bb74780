#include "engine/memory/space.h"

#include "engine/memory/sketch.h"

/* Bounds one call of space_wanted(), which others wait behind. */
enum { ENTRIES_A_STEP = 512 };

static bool take_space(void *context, sqlite3_stmt *row)
{
    struct space *space = context;
    space->id = sqlite3_column_int64(row, 0);
    space->dimensions = size_min((size_t)sqlite3_column_int64(row, 1), VECTOR_MAX_DIMENSIONS);
    space->index_stamp = sqlite3_column_int64(row, 2);
    return false;
}

struct space space_find(struct collection *collection, struct str agent)
{
    struct space space = {.agent = agent};
    collection_rows(collection, "SELECT id, dimensions, index_stamp FROM spaces WHERE agent = ?",
                    SQL_ARGS(SQL_STR(agent)), take_space, &space);
    return space;
}

struct space space_of_model(struct collection *collection, struct str agent, struct str model)
{
    bool matches = collection_int(collection, "SELECT 1 FROM spaces WHERE agent = ? AND model = ?",
                                  SQL_ARGS(SQL_STR(agent), SQL_STR(model)));
    return matches ? space_find(collection, agent) : (struct space){.agent = agent};
}

static void empty(struct collection *collection, struct space *space, size_t dimensions)
{
    collection_begin(collection);
    collection_run(collection, "DELETE FROM vectors WHERE space = ?", SQL_ARGS(SQL_INT(space->id)));
    collection_run(collection, "DELETE FROM slots WHERE space = ?", SQL_ARGS(SQL_INT(space->id)));
    collection_run(
        collection,
        "UPDATE spaces SET dimensions = ?, reached = 0, index_stamp = random() WHERE id = ?",
        SQL_ARGS(SQL_INT(dimensions), SQL_INT(space->id)));
    *space = space_find(collection, space->agent);
}

void space_adopt(struct collection *collection, struct str agent, struct str model)
{
    collection_begin(collection);
    struct space space = space_find(collection, agent);
    if (space.id && !space_of_model(collection, agent, model).id)
        empty(collection, &space, 0);
    collection_run(collection,
                   "INSERT INTO spaces (agent, model) VALUES (?1, ?2)"
                   " ON CONFLICT (agent) DO UPDATE SET model = ?2, reached = 0",
                   SQL_ARGS(SQL_STR(agent), SQL_STR(model)));
}

void space_set_dimensions(struct collection *collection, struct space *space, size_t dimensions)
{
    if (space->dimensions != dimensions)
        empty(collection, space, dimensions);
}

void space_cache(struct collection *collection, struct space *space, struct str hash,
                 struct str vector)
{
    collection_begin(collection);
    space_set_dimensions(collection, space, vector_dimensions(vector));
    collection_run(collection,
                   "INSERT OR IGNORE INTO vectors SELECT ?1, ?2, CAST(?3 AS BLOB)"
                   " WHERE EXISTS (SELECT 1 FROM entries WHERE hash = ?1)",
                   SQL_ARGS(SQL_STR(hash), SQL_INT(space->id), SQL_STR(vector)));
}

void space_pass(struct collection *collection, const struct space *space, int64_t entry)
{
    collection_begin(collection);
    collection_run(collection, "UPDATE spaces SET reached = ? WHERE id = ?",
                   SQL_ARGS(SQL_INT(entry), SQL_INT(space->id)));
}

static void give_slot(struct collection *collection, const struct space *space, int64_t entry)
{
    collection_begin(collection);
    collection_run(collection,
                   "REPLACE INTO slots VALUES (?1, coalesce("
                   " (SELECT slot FROM slots INDEXED BY slots_by_entry"
                   "  WHERE entry IS NULL AND space = ?1),"
                   " (SELECT max(slot) + 1 FROM slots WHERE space = ?1), 0), ?2, 1)",
                   SQL_ARGS(SQL_INT(space->id), SQL_INT(entry)));
}

struct roll_call {
    struct arena *arena;
    size_t limit;
    size_t seen;
    struct wanted wanted;
    VEC(int64_t) cached;
    int64_t settled; /* no entry up to this one needs the model */
};

static bool take_entry(void *context, sqlite3_stmt *row)
{
    struct roll_call *roll = context;
    struct wanted *wanted = &roll->wanted;
    int64_t entry = sqlite3_column_int64(row, 0);
    bool needs_slot = sqlite3_column_int(row, 1);
    if (needs_slot && sqlite3_column_int(row, 2)) {
        *VEC_PUSH(roll->arena, &roll->cached) = entry;
    } else if (needs_slot && !strs_contain(&wanted->hashes, collection_blob(row, 3))) {
        strs_push(roll->arena, &wanted->hashes, database_column(row, 3, roll->arena));
        strs_push(roll->arena, &wanted->texts, database_column(row, 4, roll->arena));
        wanted->last_entry = entry;
    }
    if (!wanted->texts.count)
        roll->settled = entry;
    roll->seen += needs_slot;
    wanted->more = roll->seen == ENTRIES_A_STEP || wanted->texts.count == roll->limit;
    return !wanted->more;
}

#define SCOPES SQL_LIST("?2")

struct wanted space_wanted(struct collection *collection, const struct space *space,
                           const struct strs *scopes, size_t limit, struct arena *arena)
{
    struct roll_call roll = {.arena = arena, .limit = limit};
    collection_begin(collection);
    collection_rows(
        collection,
        "SELECT id, NOT EXISTS (SELECT 1 FROM slots WHERE entry = e.id AND space = ?1)"
        "  AND (?2 = '[]' OR scope IN " SCOPES "),"
        " EXISTS (SELECT 1 FROM vectors WHERE hash = e.hash AND space = ?1), hash, text"
        " FROM entries e WHERE id > (SELECT reached FROM spaces WHERE id = ?1) ORDER BY id",
        SQL_ARGS(SQL_INT(space->id), SQL_STR(collection_list(arena, scopes))), take_entry, &roll);
    VEC_EACH (entry, &roll.cached)
        give_slot(collection, space, *entry);
    if (roll.settled)
        space_pass(collection, space, roll.settled);
    return roll.wanted;
}
