#include "engine/memory/vector_index.h"

#include "engine/memory/sketch.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define INDEX_MAGIC "OCLINDEX"
enum { INDEX_VERSION = 1, MAX_CANDIDATES = 2048, CACHE_LINE = 64, PREFETCH_BYTES = 4096 };

struct header {
    char magic[sizeof INDEX_MAGIC - 1];
    uint32_t version;
    uint32_t dimensions;
    int64_t stamp;
};

/* All zeros if the slot is free. */
struct slot {
    int64_t entry;
    uint64_t scope; /* a hash, which only spares the database a look */
    struct sketch_fit fit;
    uint8_t codes[];
};

struct index_file {
    struct collection *collection;
    const char *path;
    int fd;
    size_t dimensions;
    size_t slot_bytes;
};

static void index_close(struct index_file *file)
{
    fd_close(&file->fd);
}

static struct index_file index_open(struct collection *collection, const struct space *space,
                                    struct arena *arena)
{
    struct index_file file = {
        .collection = collection,
        .path =
            arena_printf(arena, "%s/%.*s.index", collection->folder.ptr, STR_ARG(space->agent)).ptr,
        .dimensions = space->dimensions,
        .slot_bytes = sizeof(struct slot) + sketch_bytes(space->dimensions),
    };
    file.fd = open(file.path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    collection_check(collection, file.fd >= 0, file.path);
    return file;
}

static struct header header_of(const struct space *space)
{
    struct header header = {"", INDEX_VERSION, (uint32_t)space->dimensions, space->index_stamp};
    memcpy(header.magic, INDEX_MAGIC, sizeof header.magic);
    return header;
}

static bool in_step(const struct index_file *file, const struct space *space)
{
    struct header expected = header_of(space);
    struct header found;
    struct stat status;
    size_t slots = (size_t)collection_int(file->collection,
                                          "SELECT max(slot) + 1 FROM slots WHERE space = ?"
                                          " AND NOT stale",
                                          SQL_ARGS(SQL_INT(space->id)));
    return pread(file->fd, &found, sizeof found, 0) == sizeof found &&
           memcmp(&found, &expected, sizeof found) == 0 && fstat(file->fd, &status) == 0 &&
           (size_t)status.st_size >= sizeof found + slots * file->slot_bytes;
}

static uint64_t scope_hash(struct str scope)
{
    return hash_str(scope, 0);
}

static bool put(const struct index_file *file, const void *bytes, size_t count, size_t offset)
{
    return collection_check(file->collection,
                            pwrite(file->fd, bytes, count, (off_t)offset) == (ssize_t)count,
                            file->path);
}

static bool write_slot(void *context, sqlite3_stmt *row)
{
    const struct index_file *file = context;
    AUTO(arena_release) struct arena arena = {0};
    struct slot *slot = arena_alloc(&arena, 1, file->slot_bytes);
    struct str vector = collection_blob(row, 3);
    if (vector.len && vector_dimensions(vector) == file->dimensions) {
        slot->entry = sqlite3_column_int64(row, 1);
        slot->scope = scope_hash(collection_blob(row, 2));
        slot->fit = sketch_make(vector, slot->codes);
    }
    return put(file, slot, file->slot_bytes,
               sizeof(struct header) + (size_t)sqlite3_column_int64(row, 0) * file->slot_bytes);
}

static bool has_stale_slots(struct collection *collection, const struct space *space)
{
    return collection_int(collection,
                          "SELECT 1 FROM slots INDEXED BY stale_slots WHERE space = ? AND stale",
                          SQL_ARGS(SQL_INT(space->id)));
}

/* The file is synced before the commit, so after a crash it is right or has the wrong stamp. */
static void rewrite(struct collection *collection, struct space *space, struct arena *arena)
{
    collection_begin(collection);
    *space = space_find(collection, space->agent);
    AUTO(index_close) struct index_file file = index_open(collection, space, arena);
    const struct sql_arg *id = SQL_ARGS(SQL_INT(space->id));
    if (collection->failed)
        return;
    if (!in_step(&file, space)) {
        /* Not truncated, since another process may have it mapped. */
        collection_check(collection, unlink(file.path) == 0, file.path);
        index_close(&file);
        file = index_open(collection, space, arena);
        collection_run(collection, "UPDATE slots SET stale = 1 WHERE space = ?", id);
    }
    collection_rows(collection,
                    "SELECT slot, entry, scope, vector FROM slots s INDEXED BY stale_slots"
                    " LEFT JOIN entries e ON e.id = entry"
                    " LEFT JOIN vectors v ON v.hash = e.hash AND v.space = ?1"
                    " WHERE s.space = ?1 AND stale",
                    id, write_slot, &file);
    collection_run(collection,
                   "UPDATE slots INDEXED BY stale_slots SET stale = 0 WHERE space = ? AND stale",
                   id);
    collection_run(collection, "UPDATE spaces SET index_stamp = random() WHERE id = ?", id);
    *space = space_find(collection, space->agent);
    struct header header = header_of(space);
    if (!collection->failed && put(&file, &header, sizeof header, 0))
        collection_check(collection, fdatasync(file.fd) == 0, file.path);
}

void vector_index_refresh(struct collection *collection, struct space *space)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(index_close) struct index_file file = index_open(collection, space, &arena);
    if (file.fd >= 0 && (has_stale_slots(collection, space) || !in_step(&file, space)))
        rewrite(collection, space, &arena);
}

static int nearest_first(const void *left, const void *right)
{
    const struct neighbour *a = left;
    const struct neighbour *b = right;
    if (a->cosine != b->cosine)
        return a->cosine > b->cosine ? -1 : 1;
    return (a->entry < b->entry) - (a->entry > b->entry);
}

/* The estimates that may yet turn out to be among the nearest. */
struct shortlist {
    struct neighbour *items; /* room for twice MAX_CANDIDATES */
    size_t count;
    size_t wanted;
    float tolerance; /* the widest of theirs */
    float floor;
};

static void prune(struct shortlist *list)
{
    qsort(list->items, list->count, sizeof *list->items, nearest_first);
    if (list->count > list->wanted)
        list->floor = fmaxf(list->floor, list->items[list->wanted].cosine - 2 * list->tolerance);
    if (list->count > MAX_CANDIDATES) {
        list->count = MAX_CANDIDATES;
        list->floor = fmaxf(list->floor, list->items[MAX_CANDIDATES].cosine);
    }
    while (list->count && list->items[list->count - 1].cosine < list->floor)
        list->count--;
}

static bool among(const uint64_t *hashes, size_t count, uint64_t hash)
{
    while (count && hashes[count - 1] != hash)
        count--;
    return count;
}

static void scan(const struct index_file *file, const struct strs *scopes,
                 const struct probe *probe, struct shortlist *list, struct arena *arena)
{
    uint64_t *hashes = ARENA_ARRAY(arena, uint64_t, scopes->count);
    for (size_t i = 0; i < scopes->count; i++)
        hashes[i] = scope_hash(scopes->items[i]);
    struct str rest =
        str_skip(collection_map(file->collection, file->fd, file->path), sizeof(struct header));
    size_t prune_at = 4 * list->wanted;
    for (; rest.len >= file->slot_bytes; rest = str_skip(rest, file->slot_bytes)) {
        const struct slot *slot = (const struct slot *)rest.ptr;
        if (!slot->entry || !among(hashes, scopes->count, slot->scope))
            continue;
        /* The processor's own prefetching stops at the end of each page. */
        struct str ahead = str_first(str_skip(rest, PREFETCH_BYTES), file->slot_bytes);
        for (size_t i = 0; i < ahead.len; i += CACHE_LINE)
            __builtin_prefetch(ahead.ptr + i);
        float estimate = probe_estimate(probe, slot->codes, slot->fit.scale);
        if (estimate <= list->floor)
            continue;
        list->items[list->count++] = (struct neighbour){slot->entry, estimate};
        list->tolerance = fmaxf(list->tolerance, slot->fit.tolerance);
        if (list->count == prune_at) {
            prune(list);
            prune_at = 2 * size_max(list->count, list->wanted);
        }
    }
    prune(list);
}

struct comparison {
    struct str query;
    const struct strs *scopes; /* NULL for any */
    bool made;
    float cosine;
};

static bool take_cosine(void *context, sqlite3_stmt *row)
{
    struct comparison *comparison = context;
    struct str vector = collection_blob(row, 0);
    comparison->made =
        vector.len == comparison->query.len &&
        (!comparison->scopes || strs_contain(comparison->scopes, collection_blob(row, 1)));
    comparison->cosine = comparison->made ? vector_cosine(vector, comparison->query) : 0;
    return false;
}

static bool compare(struct collection *collection, const struct space *space, int64_t entry,
                    struct comparison *comparison)
{
    collection_rows(collection,
                    "SELECT vector, scope FROM entries JOIN vectors USING (hash)"
                    " WHERE id = ? AND space = ?",
                    SQL_ARGS(SQL_INT(entry), SQL_INT(space->id)), take_cosine, comparison);
    return comparison->made;
}

bool vector_index_cosine(struct collection *collection, const struct space *space, int64_t entry,
                         struct str query, float *cosine)
{
    struct comparison comparison = {.query = query};
    compare(collection, space, entry, &comparison);
    *cosine = comparison.cosine;
    return comparison.made;
}

/* Keeps the list in order, and no longer than count. */
static void admit(struct neighbours *nearest, struct neighbour newcomer, size_t count)
{
    size_t at = nearest->count;
    for (; at && nearest_first(&newcomer, &nearest->items[at - 1]) < 0; at--)
        nearest->items[at] = nearest->items[at - 1];
    nearest->items[at] = newcomer;
    nearest->count += nearest->count < count;
}

struct neighbours vector_index_search(struct collection *collection, struct space *space,
                                      const struct strs *scopes, struct str query, size_t count,
                                      struct arena *arena)
{
    count = size_min(count, MAX_CANDIDATES / 2);
    struct neighbours nearest = {ARENA_ARRAY(arena, struct neighbour, count + 1), 0,
                                 (uint32_t)count + 1};
    AUTO(arena_release) struct arena scratch = {0};
    vector_index_refresh(collection, space);
    AUTO(index_close) struct index_file file = index_open(collection, space, &scratch);
    if (collection->failed || !count || vector_dimensions(query) != space->dimensions)
        return nearest;

    struct probe probe = probe_make(&scratch, query);
    struct shortlist list = {
        .items = ARENA_ARRAY(&scratch, struct neighbour, 2 * (size_t)MAX_CANDIDATES),
        .wanted = count,
        .floor = -INFINITY,
    };
    scan(&file, scopes, &probe, &list, &scratch);
    collection_run(collection, "SAVEPOINT one_lock_for_all_reads", NULL);
    for (const struct neighbour *next = list.items; next < list.items + list.count; next++) {
        if (nearest.count == count &&
            next->cosine + sketch_tolerance_at(list.tolerance, next->cosine) <
                nearest.items[count - 1].cosine)
            break;
        struct comparison comparison = {.query = query, .scopes = scopes};
        if (compare(collection, space, next->entry, &comparison))
            admit(&nearest, (struct neighbour){next->entry, comparison.cosine}, count);
    }
    collection_run(collection, "RELEASE one_lock_for_all_reads", NULL);
    return nearest;
}
