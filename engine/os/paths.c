#include "engine/os/paths.h"

#include "engine/text/crypto.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DIGEST_NAME_DIGITS = 32 };

struct str path_join(struct arena *arena, struct str folder, struct str rest)
{
    bool needs_slash = rest.len && !str_ends_with(folder, STR("/"));
    return arena_printf(arena, "%.*s%s%.*s", STR_ARG(folder), needs_slash ? "/" : "",
                        STR_ARG(rest));
}

struct str path_name(struct str path)
{
    const char *slash = memrchr(str_ptr(path), '/', path.len);
    return slash ? str_skip(path, (size_t)(slash - path.ptr) + 1) : path;
}

struct str path_below(struct str path, struct str folder)
{
    struct str rest = str_skip(path, folder.len);
    str_consume(&rest, STR("/"));
    return rest;
}

bool path_inside(struct str path, struct str folder)
{
    return path.len > folder.len && path_within(path, folder);
}

static int compare_paths(const void *a, const void *b)
{
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

void paths_sort(struct strs *paths)
{
    if (paths->count)
        qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
}

struct str path_walk(struct arena *arena, struct str path, link_reader *read_link,
                     const void *context)
{
    AUTO(buf_release) struct buf walked = {0};
    for (int links = 0; path.len;) {
        struct str name;
        str_cut(path, '/', &name, &path);
        if (!name.len || str_is(name, "."))
            continue;
        size_t parent = walked.len;
        if (str_is(name, "..")) {
            buf_truncate(&walked, parent ? parent - path_name(buf_str(&walked)).len - 1 : 0);
            continue;
        }
        buf_add_char(&walked, '/');
        buf_add(&walked, name);
        struct str target = read_link(context, buf_str(&walked), arena);
        if (!target.len)
            continue;
        if (++links > PATH_MAX_LINKS)
            return STR("");
        buf_truncate(&walked, target.ptr[0] == '/' ? 0 : parent);
        path = path_join(arena, target, path);
    }
    return arena_copy(arena, str_or(buf_str(&walked), STR("/")));
}

static struct str read_trusted_link(const void *context, struct str path, struct arena *arena)
{
    const struct strs *distrusted = context;
    char target[PATH_MAX];
    ssize_t length = readlink(path.ptr, target, sizeof target);
    if (length <= 0)
        return STR("");
    while (distrusted->count && path.len > 1) {
        path = path_folder(path);
        if (bsearch(&path, distrusted->items, distrusted->count, sizeof path, compare_paths))
            return STR("");
    }
    return arena_copy(arena, (struct str){target, (size_t)length});
}

static struct str read_no_link(UNUSED const void *context, UNUSED struct str path,
                               UNUSED struct arena *arena)
{
    return STR("");
}

/* One call in place of one for each step. The kernel stops at a missing folder, but ".." could lead
 * back from there to a link. */
static bool is_free_of_links(struct str path)
{
    if (!str_starts_with(path, STR("/")) || str_contains(path, STR("..")))
        return false;
    AUTO(str_free) struct str whole = str_clone(path);
    AUTO(fd_close) int fd = path_open_exact(whole.ptr, O_PATH, 0);
    return fd >= 0 || errno == ENOENT;
}

struct str path_canonical(struct arena *arena, struct str path, const struct strs *distrusted)
{
    link_reader *read_link = is_free_of_links(path) ? read_no_link : read_trusted_link;
    struct str walked = path_walk(arena, path, read_link, distrusted);
    return walked.len ? walked : arena_copy(arena, path);
}

int path_open_exact(const char *path, int flags, mode_t mode)
{
    struct open_how how = {
        .flags = (unsigned)(flags | O_CLOEXEC | (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY)),
        .mode = mode,
        .resolve = RESOLVE_NO_SYMLINKS,
    };
    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

int folder_make_exact(struct str path)
{
    AUTO(str_free) struct str whole = str_clone(path);
    int fd = path_open_exact(whole.ptr, O_PATH | O_DIRECTORY, 0);
    if (fd >= 0 || errno != ENOENT || !str_starts_with(path, STR("/")))
        return fd;
    AUTO(fd_close) int parent = folder_make_exact(path_folder(path));
    if (parent < 0 || (mkdirat(parent, str_ptr(path_name(whole)), 0777) != 0 && errno != EEXIST))
        return -1;
    return path_open_exact(whole.ptr, O_PATH | O_DIRECTORY, 0);
}

bool path_make_exact(struct str path, bool as_folder)
{
    AUTO(fd_close) int existing = path_open_exact(path.ptr, O_PATH, 0);
    if (existing >= 0 || errno != ENOENT)
        return existing >= 0;
    AUTO(fd_close) int folder = folder_make_exact(as_folder ? path : path_folder(path));
    if (folder < 0 || as_folder)
        return folder >= 0;
    AUTO(fd_close) int file = path_open_exact(path.ptr, O_RDONLY | O_CREAT, 0600);
    return file >= 0;
}

struct str path_find_program(struct arena *arena, struct str search_path, struct str name)
{
    for (struct str folder; search_path.len;) {
        str_cut(search_path, ':', &folder, &search_path);
        struct str path = path_join(arena, folder, name);
        struct stat status;
        if (folder.len && *str_ptr(folder) == '/' && stat(path.ptr, &status) == 0 &&
            S_ISREG(status.st_mode) && status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH))
            return path;
    }
    return STR("");
}

struct str digest_name(struct arena *arena, struct str text)
{
    return arena_copy(arena, str_first(sha256_hex(arena, text), DIGEST_NAME_DIGITS));
}
