#include "engine/memory/stored.h"

#include "engine/memory/copies.h"
#include "engine/memory/vector_index.h"
#include "engine/sandbox/paths.h"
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

static size_t remove_notes(struct shelf *shelf, memory_chooser *chooses, void *context,
                           struct arena *arena)
{
    shelf_begin(shelf);
    struct strs writers = shelf_texts(
        shelf, "SELECT DISTINCT session FROM entries WHERE session IS NOT NULL", NULL, arena);
    struct strs sessions = {0};
    VEC_EACH (writer, &writers) {
        if (chooses(context, *writer))
            strs_push(arena, &sessions, *writer);
    }
    shelf_run(shelf, "DELETE FROM entries WHERE session IN " SQL_LIST("?1"),
              SQL_ARGS(SQL_STR(shelf_list(arena, &sessions))));
    return (size_t)shelf_int(shelf, "SELECT changes()", NULL);
}

/* Ends the write that removed notes. */
static bool drop_derived(struct shelf *shelf, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    shelf_begin(shelf);
    shelf_sweep(shelf);
    /* FTS5 only marks a row as deleted, and keeps its words. */
    shelf_run(shelf, "INSERT INTO words (words) VALUES ('rebuild')", NULL);
    struct strs agents = shelf_texts(shelf, "SELECT agent FROM spaces", NULL, &arena);
    VEC_EACH (agent, &agents) {
        struct space space = space_find(shelf, *agent);
        vector_index_refresh(shelf, &space);
    }
    return shelf_finish(shelf, error);
}

/* Old copies of rows remain in the gaps of pages, and in the log. */
static bool scrub(struct shelf *shelf, struct error *error)
{
    shelf_run(shelf, "PRAGMA temp_store = FILE", NULL);
    shelf_run(shelf, "VACUUM", NULL);
    bool busy = shelf_int(shelf, "PRAGMA wal_checkpoint(TRUNCATE)", NULL);
    return shelf_finish(shelf, error) &&
           (!busy || error_set(error, "%s is busy; try again", shelf->folder.ptr));
}

bool memory_forget(struct str folder, memory_chooser *chooses, void *context, size_t *erased,
                   struct error *error)
{
    if (!memory_exists(folder))
        return true;
    AUTO(arena_release) struct arena arena = {0};
    struct event_base *loop = loop_new();
    struct shelf shelf;
    bool ok = shelf_open(&shelf, loop, folder, error);
    size_t count = ok ? remove_notes(&shelf, chooses, context, &arena) : 0;
    ok = ok && drop_derived(&shelf, error) && scrub(&shelf, error);
    *erased += ok ? count : 0;
    shelf_close(&shelf);
    event_base_free(loop);
    return ok;
}

bool memory_put_page(int listing_fd, struct str page, struct error *error)
{
    return fd_write_all(listing_fd, (struct str){(const char *)&page.len, sizeof page.len},
                        error) &&
           fd_write_all(listing_fd, page, error);
}

static bool take_listing(struct shelf *shelf, int fd, struct error *error)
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
        copies_take(shelf, &page);
        more = page.more;
    }
    return true;
}

bool memory_purge(struct str folder, int listing_fd, struct error *error)
{
    struct event_base *loop = loop_new();
    struct shelf shelf;
    bool ok = shelf_open(&shelf, loop, folder, error) &&
              (!copies_are_not_all(&shelf) || error_set(error, NOTES_NOT_IMPORTED)) &&
              take_listing(&shelf, listing_fd, error) && drop_derived(&shelf, error) &&
              scrub(&shelf, error);
    shelf_close(&shelf);
    event_base_free(loop);
    return ok;
}
