#include "engine/worker/hidden_paths.h"

#include "engine/os/kernel_file.h"
#include "engine/os/log.h"
#include "engine/os/paths.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct strs paths_to_hide(const struct guards *guards, const struct mounts *own,
                                 struct arena *arena)
{
    struct strs hidden = {0};
    VEC_EACH (guard, guards) {
        bool is_own = false;
        bool in_reach = false;
        VEC_EACH (folder, own) {
            is_own |= str_eq(guard->path, folder->source);
            in_reach |= folder->source.len && path_inside(guard->path, folder->source);
        }
        if (guard->kind == GUARD_READ_ONLY || is_own || !in_reach)
            continue;
        /* Its own worker may come to make it later. */
        if (guard->kind == GUARD_FOLDER)
            path_make_exact(guard->path, true);
        struct strs paths = guard_paths(guard, arena);
        VEC_EACH (path, &paths)
            strs_push(arena, &hidden, *path);
    }
    paths_sort(&hidden);
    return hidden;
}

static bool enter_namespace(void)
{
    uid_t user = getuid();
    gid_t group = getgid();
    bool entered = unshare(CLONE_NEWNS) == 0 ||
                   (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                    kernel_file_write("/proc/self", "setgroups", "deny") &&
                    kernel_file_write("/proc/self", "uid_map", "%u %u 1", user, user) &&
                    kernel_file_write("/proc/self", "gid_map", "%u %u 1", group, group));
    return entered && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

/* Tried in a child, since AppArmor lets a process in and then leaves it no identity there. */
static bool namespace_works(void)
{
    pid_t pid = fork();
    if (pid == 0)
        _exit(!enter_namespace());
    int status = 0;
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

static const char *name_of(int fd, struct arena *arena)
{
    return arena_printf(arena, "/proc/self/fd/%d", fd).ptr;
}

static bool cover(struct str path, struct arena *arena)
{
    AUTO(fd_close) int fd = path_open_exact(path.ptr, O_PATH, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return true;
    return (S_ISDIR(status.st_mode)
                ? mount("tmpfs", name_of(fd, arena), "tmpfs", 0, "size=4k,nr_inodes=1k,mode=700")
                : mount("/dev/null", name_of(fd, arena), NULL, MS_BIND, NULL)) == 0;
}

/* Puts a folder back at its path, if something above it has been covered. */
static bool restore(struct str path, int fd, struct arena *arena)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || access(path.ptr, F_OK) == 0)
        return true;
    return path_make_exact(path, S_ISDIR(status.st_mode)) &&
           mount(name_of(fd, arena), path.ptr, NULL, MS_BIND | MS_REC, NULL) == 0;
}

bool hide_guarded_paths(const struct launch *launch, const struct mounts *own, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs hidden = paths_to_hide(&launch->layout.guards, own, &arena);
    if (!hidden.count)
        return true;
    if (!namespace_works()) {
        log_warning("without user namespaces, a worker that is taken over can read what is hidden "
                    "inside its workspace",
                    LOG_STR("agent", launch->manifest.id));
        return true;
    }
    bool drawn = enter_namespace();
    int *fds = ARENA_ARRAY(&arena, int, own->count);
    for (size_t i = 0; i < own->count; i++)
        fds[i] = path_open_exact(own->items[i].source.ptr, O_PATH, 0);
    /* The innermost come first, while their paths still lead to them. */
    for (size_t i = hidden.count; i-- > 0;)
        drawn = drawn && cover(hidden.items[i], &arena);
    for (size_t i = 0; i < own->count; i++) {
        drawn = drawn && restore(own->items[i].source, fds[i], &arena);
        fd_close(&fds[i]);
    }
    return drawn || error_errno(error, "cannot hide what lies inside the workspace");
}
