#include "engine/cli/admin/archive.h"

#include "engine/cli/admin/files.h"
#include "engine/sessions/blob_folder.h"
#include "stdlib/base/file.h"

#include <unistd.h>

enum { PATIENCE_MS = 15000, MOST_PENDING = 128, MOST_PENDING_BYTES = 8 << 20 };
enum { TURN_POLL_US = 50000 };

static void on_done(void *context, const struct error *error)
{
    struct archive *archive = context;
    if (error && !archive->failed) {
        archive->admin->error = *error;
        archive->failed = true;
    }
    archive->pending--;
}

bool archive_wait(struct archive *archive)
{
    while (archive->pending)
        event_base_loop(archive->admin->loop, EVLOOP_ONCE);
    archive->pending_bytes = 0;
    return !archive->failed;
}

static bool may_start(struct archive *archive)
{
    bool full = archive->pending >= MOST_PENDING || archive->pending_bytes >= MOST_PENDING_BYTES;
    if (archive->failed || (full && !archive_wait(archive)))
        return false;
    archive->pending++;
    return true;
}

static bool list(struct archive *archive, enum archive_use use, bool one_off)
{
    struct arena *arena = &archive->admin->arena;
    struct store_listing listing = {UINT32_MAX, .one_off = one_off,
                                    .complete = use != ARCHIVE_READABLE, .arena = arena};
    if (may_start(archive))
        store_list(archive->store, &listing, on_done, archive);
    if (!archive_wait(archive))
        return false;
    VEC_EACH (entry, &listing.found) {
        *VEC_PUSH(arena, &archive->sessions) = *entry;
        map_put(&archive->by_key, entry->session, entry);
    }
    return true;
}

bool archive_open(struct archive *archive, struct admin *admin, const struct placement *placement,
                  enum archive_use use)
{
    *archive = (struct archive){.admin = admin, .placement = *placement};
    if (use != ARCHIVE_CREATE && !placement_is_used(placement))
        return true;
    if (use == ARCHIVE_CREATE && !folder_make(placement->folder.ptr, 0700, &admin->error))
        return false;
    archive->store = store_new(placement_open(placement, admin->loop, PATIENCE_MS, &admin->error));
    return archive->store &&
           (use == ARCHIVE_UNLISTED || (list(archive, use, false) && list(archive, use, true)));
}

void archive_close(struct archive *archive)
{
    archive->failed = !archive_wait(archive);
    store_close(archive->store);
    archive->store = NULL;
    map_release(&archive->by_key);
}

const struct session_entry *archive_find(const struct archive *archive, struct str session)
{
    return map_get(&archive->by_key, session);
}

bool archive_read(struct archive *archive, struct str session, enum archive_depth depth,
                  struct arena *arena, struct messages *messages)
{
    struct store_query query = {session, .whole = true, .without_media = depth == ARCHIVE_WORDS,
                                .arena = arena};
    if (may_start(archive))
        store_load(archive->store, &query, on_done, archive);
    if (!archive_wait(archive))
        return error_wrap(&archive->admin->error, "cannot read %s", session.ptr);
    *messages = query.found;
    return true;
}

void archive_add(struct archive *archive, const struct session_entry *entry,
                 const struct messages *messages)
{
    if (!messages->count || !may_start(archive))
        return;
    VEC_EACH (message, messages)
        archive->pending_bytes += parts_bytes(&message->parts);
    store_append(archive->store, entry->session, entry->one_off, messages->items, messages->count,
                 on_done, archive);
}

/* Another node may be running a turn of it, which the store would not let a removal overtake. */
static void await_turn(struct archive *archive, struct str session)
{
    const redisReply *running = NULL;
    while ((running = admin_call(archive->admin, "is_running", WORDS(session))) &&
           redis_int(running))
        usleep(TURN_POLL_US);
    archive->failed |= !running;
}

void archive_remove(struct archive *archive, const struct session_entry *entry)
{
    struct session_entry doomed = *entry;
    if (archive->admin->cluster && archive->placement.cluster_prefix.len) {
        await_turn(archive, entry->session);
        doomed.active_ms = INT64_MAX; /* with the turns that it has had since it was listed */
    }
    if (may_start(archive))
        store_remove(archive->store, &doomed, on_done, archive);
}

bool archive_copy(struct archive *from, struct archive *to)
{
    VEC_EACH (entry, &from->sessions) {
        AUTO(arena_release) struct arena arena = {0};
        struct messages messages = {0};
        if (to->failed || archive_find(to, entry->session))
            continue;
        if (!archive_read(from, entry->session, ARCHIVE_BYTES, &arena, &messages))
            return false;
        archive_add(to, entry, &messages);
    }
    return archive_wait(to);
}

bool archive_scrub(struct archive *archive)
{
    struct admin *admin = archive->admin;
    enum store_kind kind = archive->placement.kind;
    struct str path = placement_describe(&archive->placement, &admin->arena);
    return archive_wait(archive) &&
           (kind != STORE_SQLITE || files_scrub_database(path, &admin->error)) &&
           (kind != STORE_FILE || blob_folder_remove_strays(path, &admin->error));
}
