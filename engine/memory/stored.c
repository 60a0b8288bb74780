#include "engine/memory/stored.h"

#include "engine/memory/vector_index.h"

#include <errno.h>
#include <unistd.h>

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
    size_t count = (size_t)shelf_int(shelf, "SELECT changes()", NULL);
    shelf_sweep(shelf);
    /* FTS5 only marks a row as deleted, and keeps its words. */
    shelf_run(shelf, "INSERT INTO words (words) VALUES ('rebuild')", NULL);
    struct strs agents = shelf_texts(shelf, "SELECT agent FROM spaces", NULL, arena);
    VEC_EACH (agent, &agents) {
        struct space space = space_find(shelf, *agent);
        vector_index_refresh(shelf, &space);
    }
    return count;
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
    AUTO(arena_release) struct arena arena = {0};
    const char *path = arena_printf(&arena, "%.*s/" MEMORY_DATABASE, STR_ARG(folder)).ptr;
    if (access(path, F_OK) != 0)
        return errno == ENOENT || error_errno(error, "cannot open %s", path);
    struct event_base *loop = loop_new();
    struct shelf shelf;
    bool ok = shelf_open(&shelf, loop, folder, error);
    size_t count = ok ? remove_notes(&shelf, chooses, context, &arena) : 0;
    ok = ok && shelf_finish(&shelf, error) && scrub(&shelf, error);
    *erased += ok ? count : 0;
    shelf_close(&shelf);
    event_base_free(loop);
    return ok;
}
