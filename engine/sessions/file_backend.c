/* The readable store: a file for each session, in the folder "sessions" of the agent's state. */
#include "engine/os/log.h"
#include "engine/sessions/blob_folder.h"
#include "engine/sessions/file_listing.h"
#include "engine/sessions/session_file.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A change that waits for its sync. */
struct change {
    struct errand *errand;
    int fd;         /* of a file that was appended to, or -1 */
    off_t old_end;  /* to go back to */
    bool in_folder; /* a name was added or removed */
};

struct batch {
    struct arena arena;
    VEC(struct change) changes;
};

struct file_backend {
    struct backend interface;
    struct event_base *loop;
    int folder_fd;
    struct batch batch;
    struct timer sync;
};

static void close_file(struct session_file *file)
{
    fd_close(&file->fd);
}

/* Under either of its names. If there is none, file->fd stays -1. */
static bool open_file(const struct file_backend *backend, const struct store_order *order,
                      struct errand *errand, struct session_file *file)
{
    for (int other = 0; other < 2 && file->fd < 0; other++) {
        file->name = session_file_name(&errand->arena, order->session, order->one_off != other);
        file->fd = openat(backend->folder_fd, file->name.ptr, O_RDWR | O_CLOEXEC);
        if (file->fd < 0 && errno != ENOENT)
            return error_errno(&errand->error, "cannot open %s", file->name.ptr);
    }
    if (file->fd < 0)
        return true;
    if (!session_file_read_header(file, &errand->arena, &errand->error))
        return false;
    if (file->start && !str_eq(file->session, order->session))
        return error_set(&errand->error, "%s holds another session", file->name.ptr);
    return session_file_find_end(file, &errand->error);
}

static void await_sync(struct file_backend *backend, struct change change)
{
    *VEC_PUSH(&backend->batch.arena, &backend->batch.changes) = change;
    timer_soon(&backend->sync);
}

/* If this fails too, the disk is beyond use, and the turn is reported as not stored. */
static void undo_append(int fd, off_t old_end)
{
    UNUSED int ignored = ftruncate(fd, old_end);
}

static bool append(struct file_backend *backend, const struct store_order *order,
                   struct session_file *file, struct errand *errand)
{
    struct str name = session_file_name(&errand->arena, order->session, order->one_off);
    int folder = backend->folder_fd;
    bool renamed = file->fd >= 0 && !str_eq(name, file->name);
    if (file->fd < 0)
        file->fd = openat(folder, name.ptr, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file->fd < 0 || (renamed && renameat(folder, file->name.ptr, folder, name.ptr) != 0))
        return error_errno(&errand->error, "cannot make %s", name.ptr);
    file->name = name;
    if (!blob_folder_add(folder, order->session, &order->blobs, &errand->error) ||
        !session_file_append(file, order, &errand->error)) {
        struct error second;
        undo_append(file->fd, file->end);
        if (!file->start && blob_folder_remove(folder, order->session, &second))
            unlinkat(folder, name.ptr, 0);
        return false;
    }
    struct timespec active = {(time_t)(order->active_ms / 1000),
                              (long)(order->active_ms % 1000) * 1000000};
    futimens(file->fd, (struct timespec[]){active, active});
    /* With all of a batch on its way to the disk, its syncs overlap and share a journal commit. */
    sync_file_range(file->fd, file->end, 0, SYNC_FILE_RANGE_WRITE);
    await_sync(backend, (struct change){errand, fd_take(&file->fd), file->end,
                                        renamed || file->end == file->start});
    return true;
}

static bool remove_session(struct file_backend *backend, const struct store_order *order,
                           const struct session_file *file, struct errand *errand)
{
    struct stat status;
    bool due = file->fd >= 0 && fstat(file->fd, &status) == 0 &&
               file_active_ms(&status) <= order->active_ms;
    /* The file goes last, since it is how a removal that was cut off is taken up again. */
    if (due && !blob_folder_remove(backend->folder_fd, order->session, &errand->error))
        return false;
    if (due && unlinkat(backend->folder_fd, file->name.ptr, 0) != 0)
        return error_errno(&errand->error, "cannot remove %s", file->name.ptr);
    await_sync(backend, (struct change){errand, .fd = -1, .in_folder = due});
    return true;
}

static bool fetch(const struct file_backend *backend, const struct store_order *order,
                  struct errand *errand)
{
    if (blob_folder_read(backend->folder_fd, order->session, order->sha256, &errand->arena,
                         &errand->answer.bytes, &errand->error))
        return true;
    if (order->skip_damaged)
        log_warning("a blob is left out", LOG_TEXT("cause", errand->error.message));
    return order->skip_damaged;
}

static void fail_change(const struct change *change, int cause)
{
    errno = cause;
    change->errand->failed = !error_errno(&change->errand->error, "cannot sync the session");
    if (change->fd >= 0)
        undo_append(change->fd, change->old_end);
}

static void sync_batch(void *context)
{
    struct file_backend *backend = context;
    struct batch batch = backend->batch;
    backend->batch = (struct batch){0};
    bool in_folder = false;
    VEC_EACH (change, &batch.changes) {
        in_folder |= change->in_folder;
        if (change->fd >= 0 && fdatasync(change->fd) != 0)
            fail_change(change, errno);
    }
    int folder_failure = in_folder && fsync(backend->folder_fd) != 0 ? errno : 0;
    VEC_EACH (change, &batch.changes) {
        if (folder_failure && change->in_folder)
            fail_change(change, folder_failure);
        fd_close(&change->fd);
        errand_end(change->errand);
    }
    arena_release(&batch.arena);
}

static void run(struct backend *interface, const struct store_order *order, backend_done *done,
                void *context)
{
    struct file_backend *backend = CONTAINER_OF(interface, struct file_backend, interface);
    struct errand *errand = errand_new(done, context);
    if (order->verb == STORE_LIST) {
        file_listing_start(backend->loop, backend->folder_fd, order, errand);
        return;
    }
    AUTO(close_file) struct session_file file = {.fd = -1};
    bool ok = open_file(backend, order, errand, &file);
    if (ok && order->verb == STORE_READ)
        ok = session_file_read(&file, order->cursor, &errand->arena, &errand->answer,
                               &errand->error);
    else if (ok && order->verb == STORE_FETCH)
        ok = fetch(backend, order, errand);
    else if (ok)
        ok = order->verb == STORE_APPEND ? append(backend, order, &file, errand)
                                         : remove_session(backend, order, &file, errand);
    errand->failed = !ok;
    if (!ok || order->verb == STORE_READ || order->verb == STORE_FETCH)
        errand_end_soon(errand, backend->loop);
}

static void close_backend(struct backend *interface)
{
    struct file_backend *backend = CONTAINER_OF(interface, struct file_backend, interface);
    arena_release(&backend->batch.arena);
    timer_release(&backend->sync);
    fd_close(&backend->folder_fd);
    free(backend);
}

/* A folder that is new is lost in a crash, with all that is in it, until its parent is synced. */
static int open_folder(struct str state)
{
    AUTO(fd_close) int parent = open(state.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0 ||
        (mkdirat(parent, SESSIONS_FOLDER, 0700) == 0 ? fsync(parent) != 0 : errno != EEXIST))
        return -1;
    return openat(parent, SESSIONS_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

struct backend *file_backend_open(struct event_base *loop, struct str folder, struct error *error)
{
    int fd = open_folder(folder);
    if (fd < 0) {
        error_from_errno(error, "cannot open %s/" SESSIONS_FOLDER, folder.ptr);
        return NULL;
    }
    struct file_backend *backend = NEW(struct file_backend);
    *backend = (struct file_backend){{run, close_backend}, loop, .folder_fd = fd};
    timer_init(&backend->sync, loop, sync_batch, backend);
    return &backend->interface;
}
