#include "engine/cli/admin/files.h"

#include "engine/os/folder.h"
#include "engine/sandbox/guest_folder.h"
#include "stdlib/base/alloc.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 30000, COPY_BYTES = 1 << 30, DEEPEST_FOLDER = 256 };

bool files_exist(struct str path)
{
    struct stat status;
    return lstat(path.ptr, &status) == 0 || errno != ENOENT;
}

static DIR *descend(int parent, const char *name, unsigned depth)
{
    errno = ELOOP;
    return depth < DEEPEST_FOLDER ? folder_open(parent, name) : NULL;
}

struct spot {
    int folder;
    const char *name;
};

static bool copy_file(struct spot from, struct spot to, const struct stat *status)
{
    AUTO(fd_close)
    int in = openat(from.folder, from.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (in < 0)
        return errno == ENOENT;
    AUTO(fd_close)
    int out = openat(to.folder, to.name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     status->st_mode & S_IRWXU);
    ssize_t sent = out;
    while (sent >= 0 && (sent = sendfile(out, in, NULL, COPY_BYTES)) != 0)
        continue;
    return sent == 0 && futimens(out, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_FOLDER */
static bool copy_entry(struct spot from, struct spot to, unsigned depth)
{
    struct stat status;
    if (fstatat(from.folder, from.name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT;
    if (S_ISLNK(status.st_mode)) {
        char target[PATH_MAX] = "";
        return readlinkat(from.folder, from.name, target, sizeof target - 1) >= 0 &&
               symlinkat(target, to.folder, to.name) == 0;
    }
    if (!S_ISDIR(status.st_mode))
        return !S_ISREG(status.st_mode) || copy_file(from, to, &status);
    AUTO(folder_close) DIR *source = descend(from.folder, from.name, depth);
    if (!source || mkdirat(to.folder, to.name, S_IRWXU) != 0)
        return errno == ENOENT;
    AUTO(folder_close) DIR *copy = descend(to.folder, to.name, depth);
    bool ok = copy;
    for (const char *name; ok && (name = folder_next_name(source));)
        ok = copy_entry((struct spot){dirfd(source), name}, (struct spot){dirfd(copy), name},
                        depth + 1);
    return ok;
}

static bool make_parent(struct str path, struct error *error)
{
    AUTO(str_free) struct str parent = str_clone(path_folder(path));
    return folder_make(parent.ptr, S_IRWXU, error);
}

bool files_copy_tree(struct str from, struct str to, struct error *error)
{
    return !files_exist(from) ||
           (make_parent(to, error) &&
            (copy_entry((struct spot){AT_FDCWD, from.ptr}, (struct spot){AT_FDCWD, to.ptr}, 0) ||
             error_errno(error, "cannot copy %s", from.ptr)));
}

bool files_remove_tree(struct str path, struct error *error)
{
    return guest_folder_remove(path.ptr) || error_set(error, "cannot remove all of %s", path.ptr);
}

bool files_sync(struct str folder, struct error *error)
{
    AUTO(fd_close) int fd = open(folder.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (fd >= 0 && syncfs(fd) == 0) || error_errno(error, "cannot sync %s", folder.ptr);
}

static bool move_name(struct str from, struct str to, struct error *error)
{
    return rename(from.ptr, to.ptr) == 0 ||
           error_errno(error, "cannot move %s to %s", from.ptr, to.ptr);
}

/* Between file systems, the original is set aside once its copy is whole, which tells a later run
 * how far this one came. */
bool files_move_tree(struct str from, struct str to, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str copy = arena_printf(&arena, "%s.moving", to.ptr);
    struct str original = arena_printf(&arena, "%s.moved", from.ptr);
    if (files_exist(from)) {
        if (move_name(from, to, error))
            return true;
        if (error->system != EXDEV)
            return false;
        if (rmdir(to.ptr) != 0 && errno != ENOENT)
            return error_errno(error, "cannot move %s to %s", from.ptr, to.ptr);
        if (!files_remove_tree(copy, error) || !files_copy_tree(from, copy, error) ||
            !files_sync(copy, error) || !move_name(from, original, error))
            return false;
    }
    return !files_exist(original) || ((!files_exist(copy) || move_name(copy, to, error)) &&
                                      files_sync(to, error) && files_remove_tree(original, error));
}

static int note_if_busy(void *busy, UNUSED int count, char **values, char **names)
{
    *(bool *)busy |= strcmp(names[0], "busy") == 0 && strcmp(values[0], "0") != 0;
    return 0;
}

static bool run_sql(struct str path, const char *sql, struct error *error)
{
    sqlite3 *database = NULL;
    bool busy = false;
    bool ok = sqlite3_open_v2(path.ptr, &database, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
              sqlite3_busy_timeout(database, BUSY_TIMEOUT_MS) == SQLITE_OK &&
              sqlite3_exec(database, sql, note_if_busy, &busy, NULL) == SQLITE_OK && !busy;
    if (!ok)
        error_format(error, 0, "%s: %s", path.ptr,
                     busy ? "another program keeps it open" : sqlite3_errmsg(database));
    sqlite3_close(database);
    return ok;
}

bool files_copy_database(struct str from, struct str to, struct error *error)
{
    char *sql = allocated(sqlite3_mprintf("VACUUM INTO %Q", to.ptr));
    bool ok = !files_exist(from) || (make_parent(to, error) && run_sql(from, sql, error));
    sqlite3_free(sql);
    return ok;
}

bool files_scrub_database(struct str path, struct error *error)
{
    return !files_exist(path) ||
           run_sql(path, "PRAGMA secure_delete = ON; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)",
                   error);
}
