#include "engine/sandbox/guest_folder.h"

#include "engine/os/clock.h"
#include "engine/os/folder.h"
#include "engine/os/paths.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define BLOCK_BYTES (4 * KIB)

enum { MAX_DEPTH = 256, SWEEP_SLICE_MS = 10, SWEEP_PAUSE_MS = 3600000 };

struct walk {
    bool removes;
    int64_t bytes;
    int64_t closed_folders; /* those that cannot be read, or lie too deep */
    time_t changed;         /* the last time that anything did */
};

struct str guest_folder_path(struct str files, struct str session, struct arena *arena)
{
    return arena_printf(arena, "%.*s/" GUESTS_FOLDER "/%s", STR_ARG(files),
                        digest_name(arena, session).ptr);
}

int64_t guest_folder_cost(uint64_t bytes)
{
    return (int64_t)(size_max((bytes + BLOCK_BYTES - 1) / BLOCK_BYTES, 1) * BLOCK_BYTES);
}

/* By descriptor, since a command may swap a folder for a link meanwhile. */
static void visit(struct walk *walk, int parent, const char *name, unsigned depth)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        walk->closed_folders += errno == EACCES;
        return;
    }
    walk->bytes += guest_folder_cost((uint64_t)status.st_blocks * S_BLKSIZE);
    if (status.st_ctime > walk->changed)
        walk->changed = status.st_ctime;
    bool is_folder = S_ISDIR(status.st_mode);
    DIR *folder = is_folder && depth < MAX_DEPTH ? folder_open(parent, name) : NULL;
    if (folder) {
        if (walk->removes)
            fchmod(dirfd(folder), S_IRWXU);
        for (const char *inner; (inner = folder_next_name(folder));)
            visit(walk, dirfd(folder), inner, depth + 1);
        closedir(folder);
    } else if (is_folder) {
        walk->closed_folders += depth == MAX_DEPTH || errno == EACCES;
    }
    if (walk->removes)
        unlinkat(parent, name, is_folder ? AT_REMOVEDIR : 0);
}

int64_t guest_folder_room(const char *path, const struct limits *limits)
{
    struct walk walk = {0};
    visit(&walk, AT_FDCWD, path, 0);
    /* What cannot be measured may hold anything. */
    int64_t room = (1 - walk.closed_folders) * limits->guest_folder_bytes - walk.bytes;
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || !disk.f_blocks)
        return room;
    int64_t spare = (int64_t)(disk.f_bavail * disk.f_frsize) - limits->guest_disk_reserve_bytes;
    return spare < room ? spare : room;
}

bool guest_folder_remove(const char *path)
{
    visit(&(struct walk){.removes = true}, AT_FDCWD, path, 0);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

struct sweep {
    const struct launch *launch;
    struct timer timer;
    DIR *guests; /* while a pass is under way */
};

static void remove_if_older(int guests, const char *name, time_t oldest)
{
    struct stat status;
    if (fstatat(guests, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || status.st_ctime >= oldest)
        return;
    struct walk walk = {0};
    visit(&walk, guests, name, 0);
    if (walk.changed < oldest)
        visit(&(struct walk){.removes = true}, guests, name, 0);
}

/* In slices, so that turns go on meanwhile. */
static void on_sweep(void *context)
{
    struct sweep *sweep = context;
    const struct launch *launch = sweep->launch;
    AUTO(arena_release) struct arena arena = {0};
    if (!sweep->guests)
        sweep->guests =
            folder_open(AT_FDCWD, path_join(&arena, launch->layout.files, STR(GUESTS_FOLDER)).ptr);
    time_t oldest = clock_wall_ms() / 1000 - launch->limits.guest_folder_seconds;
    int64_t slice_ends = clock_steady_ms() + SWEEP_SLICE_MS;
    for (const char *name; sweep->guests && (name = folder_next_name(sweep->guests));) {
        remove_if_older(dirfd(sweep->guests), name, oldest);
        if (clock_steady_ms() >= slice_ends) {
            timer_start(&sweep->timer, SWEEP_SLICE_MS);
            return;
        }
    }
    if (sweep->guests)
        closedir(sweep->guests);
    sweep->guests = NULL;
    timer_start(&sweep->timer, SWEEP_PAUSE_MS);
}

void guest_folders_expire(const struct launch *launch, struct event_base *loop, struct arena *arena)
{
    struct sweep *sweep = ARENA_NEW(arena, struct sweep);
    sweep->launch = launch;
    timer_init(&sweep->timer, loop, on_sweep, sweep);
    timer_soon(&sweep->timer);
}
