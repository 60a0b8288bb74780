#include "engine/sessions/file_listing.h"

#include "engine/os/log.h"
#include "engine/sessions/session_file.h"
#include "stdlib/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum { FILES_A_SLICE = 256 };

struct candidate {
    struct str name;
    int64_t rank; /* the lowest is listed first */
};

struct listing {
    struct errand *errand;
    struct store_order order;
    DIR *folder;
    bool scanned;
    VEC(struct candidate) candidates;
    uint32_t next;
    struct timer slice;
};

static int by_rank(const void *a, const void *b)
{
    int64_t first = ((const struct candidate *)a)->rank;
    int64_t second = ((const struct candidate *)b)->rank;
    return (first > second) - (first < second);
}

static void scan_one(struct listing *listing)
{
    struct arena *arena = &listing->errand->arena;
    const struct dirent *entry = readdir(listing->folder);
    struct stat status;
    if (!entry) {
        listing->scanned = true;
        listing->errand->answer.total = listing->candidates.count;
        if (listing->candidates.count)
            qsort(listing->candidates.items, listing->candidates.count, sizeof(struct candidate),
                  by_rank);
    } else if (session_file_is_named(str_from(entry->d_name), listing->order.one_off) &&
               fstatat(dirfd(listing->folder), entry->d_name, &status, 0) == 0) {
        int64_t active_ms = (int64_t)file_active_ms(&status);
        *VEC_PUSH(arena, &listing->candidates) =
            (struct candidate){arena_copy(arena, str_from(entry->d_name)),
                               listing->order.oldest_first ? active_ms : -active_ms};
    }
}

static void on_damaged(struct listing *listing)
{
    struct errand *errand = listing->errand;
    errand->failed = !listing->order.skip_damaged;
    if (errand->failed)
        return;
    log_warning("a session file is left out", LOG_TEXT("cause", errand->error.message));
    errand->answer.total--; /* or a limit on sessions would remove a sound one in its place */
}

/* Only the header has the key. A file that has gone meanwhile, or is a stray copy, is left out. */
static void describe_one(struct listing *listing)
{
    struct errand *errand = listing->errand;
    const struct candidate *candidate = &listing->candidates.items[listing->next++];
    bool one_off = listing->order.one_off;
    AUTO(fd_close)
    int fd = openat(dirfd(listing->folder), candidate->name.ptr, O_RDONLY | O_CLOEXEC);
    struct session_file file = {.fd = fd, .name = candidate->name};
    if (fd < 0)
        errand->failed =
            errno != ENOENT && !error_errno(&errand->error, "cannot open %s", file.name.ptr);
    else if (!session_file_read_header(&file, &errand->arena, &errand->error))
        on_damaged(listing);
    else if (str_eq(session_file_name(&errand->arena, file.session, one_off), file.name))
        *VEC_PUSH(&errand->arena, &errand->answer.sessions) =
            (struct session_entry){file.session, (uint64_t)llabs(candidate->rank), one_off};
}

static bool is_complete(const struct listing *listing)
{
    return listing->errand->failed ||
           (listing->scanned && (listing->next == listing->candidates.count ||
                                 listing->errand->answer.sessions.count == listing->order.limit));
}

static void run_slice(void *context)
{
    struct listing *listing = context;
    for (int i = 0; i < FILES_A_SLICE && !is_complete(listing); i++)
        (listing->scanned ? describe_one : scan_one)(listing);
    if (!is_complete(listing)) {
        timer_start(&listing->slice, 0);
        return;
    }
    closedir(listing->folder);
    timer_release(&listing->slice);
    errand_end(listing->errand);
}

void file_listing_start(struct event_base *loop, int folder_fd, const struct store_order *order,
                        struct errand *errand)
{
    AUTO(fd_close) int fd = openat(folder_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        errand->failed = !error_errno(&errand->error, "cannot list the sessions");
        errand_end_soon(errand, loop);
        return;
    }
    struct listing *listing = ARENA_NEW(&errand->arena, struct listing);
    *listing = (struct listing){errand, *order, .folder = allocated(fdopendir(fd_take(&fd)))};
    timer_init(&listing->slice, loop, run_slice, listing);
    timer_soon(&listing->slice);
}
