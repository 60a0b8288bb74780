#include "engine/memory/stored.h"

#include "engine/memory/copies.h"
#include "engine/memory/vector_index.h"
#include "engine/os/paths.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define ORIGINALS_MARK "originals"

bool memory_exists(struct str folder)
{
    AUTO(arena_release) struct arena arena = {0};
    return access(path_join(&arena, folder, STR(MEMORY_DATABASE)).ptr, F_OK) == 0 ||
           errno != ENOENT;
}

bool memory_has_originals(struct str folder)
{
    AUTO(arena_release) struct arena arena = {0};
    return access(path_join(&arena, folder, STR(ORIGINALS_MARK)).ptr, F_OK) == 0;
}

bool memory_mark_originals(struct str folder)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(fd_close)
    int fd = open(path_join(&arena, folder, STR(ORIGINALS_MARK)).ptr,
                  O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd >= 0;
}

bool memory_unmark_originals(struct str folder, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    const char *path = path_join(&arena, folder, STR(ORIGINALS_MARK)).ptr;
    return unlink(path) == 0 || errno == ENOENT || error_errno(error, "cannot delete %s", path);
}

static size_t remove_notes(struct collection *collection, memory_chooser *chooses, void *context,
                           struct arena *arena)
{
    collection_begin(collection);
    struct strs writers = collection_texts(
        collection, "SELECT DISTINCT session FROM entries WHERE session IS NOT NULL", NULL, arena);
    struct strs sessions = {0};
    VEC_EACH (writer, &writers) {
        if (chooses(context, *writer))
            strs_push(arena, &sessions, *writer);
    }
    collection_run(collection, "DELETE FROM entries WHERE session IN " SQL_LIST("?1"),
                   SQL_ARGS(SQL_STR(collection_list(arena, &sessions))));
    return (size_t)collection_int(collection, "SELECT changes()", NULL);
}

/* Ends the write that removed notes. */
static bool drop_derived(struct collection *collection, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    collection_begin(collection);
    collection_sweep(collection);
    /* FTS5 only marks a row as deleted, and keeps its words. */
    collection_run(collection, "INSERT INTO words (words) VALUES ('rebuild')", NULL);
    struct strs agents = collection_texts(collection, "SELECT agent FROM spaces", NULL, &arena);
    VEC_EACH (agent, &agents) {
        struct space space = space_find(collection, *agent);
        vector_index_refresh(collection, &space);
    }
    return collection_finish(collection, error);
}

/* Old copies of rows remain in the gaps of pages, and in the log. */
static bool scrub(struct collection *collection, struct error *error)
{
    collection_run(collection, "PRAGMA temp_store = FILE", NULL);
    collection_run(collection, "VACUUM", NULL);
    bool busy = collection_int(collection, "PRAGMA wal_checkpoint(TRUNCATE)", NULL);
    return collection_finish(collection, error) &&
           (!busy || error_set(error, "%s is busy; try again", collection->folder.ptr));
}

bool memory_forget(struct str folder, memory_chooser *chooses, void *context, size_t *erased,
                   struct error *error)
{
    if (!memory_exists(folder))
        return true;
    AUTO(arena_release) struct arena arena = {0};
    struct event_base *loop = loop_new();
    struct collection collection;
    bool ok = collection_open(&collection, loop, folder, error);
    size_t count = ok ? remove_notes(&collection, chooses, context, &arena) : 0;
    ok = ok && drop_derived(&collection, error) && scrub(&collection, error);
    *erased += ok ? count : 0;
    collection_close(&collection);
    event_base_free(loop);
    return ok;
}

bool memory_put_page(int listing_fd, struct str page, struct error *error)
{
    return fd_write_all(listing_fd, (struct str){(const char *)&page.len, sizeof page.len},
                        error) &&
           fd_write_all(listing_fd, page, error);
}

static bool take_listing(struct collection *collection, int fd, struct error *error)
{
    for (bool more = true; more;) {
        AUTO(arena_release) struct arena arena = {0};
        size_t size = 0;
        char *bytes =
            read(fd, &size, sizeof size) == sizeof size ? arena_alloc(&arena, size, 1) : NULL;
        struct note_page page;
        if (!bytes || read(fd, bytes, size) != (ssize_t)size ||
            !record_decode((struct str){bytes, size}, &note_page_record, &arena, &page))
            return error_set(error, "the listing of notes cannot be read");
        copies_take(collection, &page);
        more = page.more;
    }
    return true;
}

bool memory_purge(struct str folder, int listing_fd, struct error *error)
{
    struct event_base *loop = loop_new();
    struct collection collection;
    bool ok = collection_open(&collection, loop, folder, error) &&
              (!copies_are_not_all(&collection) || error_set(error, NOTES_NOT_IMPORTED)) &&
              take_listing(&collection, listing_fd, error) && drop_derived(&collection, error) &&
              scrub(&collection, error);
    collection_close(&collection);
    event_base_free(loop);
    return ok;
}
