/* A path is first walked by name, through the view, to a path of the host that has no link in it.
 * That is judged, and then opened with links forbidden, so a command that swaps a folder for a link
 * in between gains nothing. */
#include "engine/sandbox/workspace.h"

#include "engine/os/beneath.h"
#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "engine/sandbox/view.h"
#include "stdlib/base/file.h"
#include "stdlib/base/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEMPORARY_NAME_BYTES = 8 };

enum intent { TO_READ, TO_WRITE, TO_REMOVE };

struct workspace {
    struct arena *arena;
    const struct guards *guards;
    const struct limits *quota; /* NULL unless the turn is a guest's */
    struct view view;
    size_t open_places; /* in those after them, only Markdown files may be read */
};

struct location {
    struct str name;
    const struct mount *place;
    struct str source;
};

struct workspace *workspace_open(const struct launch *launch, const struct turn_request *turn,
                                 struct arena *arena, struct error *error)
{
    struct workspace *workspace = ARENA_NEW(arena, struct workspace);
    *workspace = (struct workspace){.arena = arena, .guards = &launch->layout.guards};
    struct view *view = &workspace->view;
    if (!view_build(launch, caller_of(turn), arena, view, error))
        return NULL;
    /* Prompt files and people speak of the workspace by either of its names. */
    struct mount alias = view->places.items[0];
    if (str_eq(alias.source, launch->layout.workspace)) {
        alias.target = view->runtime == RUNTIME_NONE ? STR(WORKSPACE_TARGET) : alias.source;
        if (!places_find(&view->places, alias.target))
            *VEC_PUSH(arena, &view->places) = alias;
    }
    workspace->open_places = view->places.count;
    if (!turn->trusted) {
        workspace->quota = &launch->limits;
        view_add_skills(launch, caller_of(turn), arena, view);
    }
    return workspace;
}

static bool is_hidden(const struct workspace *workspace, const struct mount *place,
                      struct str source)
{
    VEC_EACH (guard, workspace->guards) {
        if (path_inside(guard->path, place->source) && guard_hides(guard, source))
            return true;
    }
    return false;
}

static bool is_read_only(const struct workspace *workspace, const struct location *location)
{
    VEC_EACH (guard, workspace->guards) {
        if (guard->kind == GUARD_READ_ONLY && path_inside(guard->path, location->place->source) &&
            path_within(location->source, guard->path))
            return true;
    }
    return location->place->read_only;
}

static struct str read_link(const void *context, struct str name, struct arena *arena)
{
    const struct workspace *workspace = context;
    const struct mount *place = places_find(&workspace->view.places, name);
    if (!place)
        return STR("");
    AUTO(arena_release) struct arena scratch = {0};
    struct str source = place_source(place, name, &scratch);
    if (is_hidden(workspace, place, source))
        return STR("");
    AUTO(fd_close) int link = path_open_exact(source.ptr, O_PATH | O_NOFOLLOW, 0);
    char target[PATH_MAX];
    ssize_t length = link < 0 ? 0 : readlinkat(link, "", target, sizeof target);
    return length > 0 ? arena_copy(arena, (struct str){target, (size_t)length}) : STR("");
}

static bool refuse(struct error *error, int system, struct str path, const char *why)
{
    error_format(error, system, "%.*s: %s", STR_ARG(str_first(path, NAME_MAX)), why);
    return false;
}

static bool fail(struct error *error, struct str path)
{
    return refuse(error, errno, path, strerror(errno));
}

static struct str walk(const struct workspace *workspace, struct str path, bool follow_last)
{
    struct arena *arena = workspace->arena;
    if (!str_starts_with(path, STR("/")))
        path = path_join(arena, workspace->view.start, path);
    struct str last = path_name(path);
    if (follow_last || !last.len || str_is(last, ".") || str_is(last, ".."))
        return path_walk(arena, path, read_link, workspace);
    struct str folder = path_walk(arena, path_folder(path), read_link, workspace);
    return folder.len ? path_join(arena, folder, last) : folder;
}

static bool locate(const struct workspace *workspace, struct str path, enum intent intent,
                   struct location *location, struct error *error)
{
    if (path.len >= PATH_MAX || memchr(str_ptr(path), 0, path.len))
        return refuse(error, EINVAL, path, "the path is too long or has a NUL in it");
    location->name = walk(workspace, path, intent != TO_REMOVE);
    if (!location->name.len)
        return refuse(error, ELOOP, path, strerror(ELOOP));
    location->place = places_find(&workspace->view.places, location->name);
    if (!location->place)
        return refuse(error, EACCES, path, "it is outside the workspace");
    location->source = place_source(location->place, location->name, workspace->arena);
    if (is_hidden(workspace, location->place, location->source))
        return refuse(error, EACCES, path, "it is not part of this agent's workspace");
    if (location->place >= workspace->view.places.items + workspace->open_places &&
        !str_ends_with(location->name, STR(".md")))
        return refuse(error, EACCES, path, "a guest may read only a skill's Markdown files");
    if (intent == TO_READ)
        return true;
    if (is_read_only(workspace, location))
        return refuse(error, EROFS, path, "it is read-only");
    if (str_eq(location->name, location->place->target) || str_ends_with(path, STR("/")))
        return refuse(error, EISDIR, path, "it is a folder, or a mount");
    return true;
}

static bool check_regular(const struct stat *status, struct str path, struct error *error)
{
    if (S_ISDIR(status->st_mode))
        return refuse(error, EISDIR, path, "it is a folder");
    return S_ISREG(status->st_mode) || refuse(error, EINVAL, path, "it is not a regular file");
}

int workspace_read(const struct workspace *workspace, struct str path, struct error *error)
{
    struct location location;
    if (!locate(workspace, path, TO_READ, &location, error))
        return -1;
    AUTO(fd_close) int fd = path_open_exact(location.source.ptr, O_RDONLY, 0);
    struct stat status;
    bool opened = (fd >= 0 && fstat(fd, &status) == 0) || fail(error, path);
    return opened && check_regular(&status, path, error) ? fd_take(&fd) : -1;
}

bool workspace_may_write(const struct workspace *workspace, struct str path, struct error *error)
{
    struct location location;
    return locate(workspace, path, TO_WRITE, &location, error);
}

static bool fill(int fd, struct str content, const struct stat *replaced, struct error *error)
{
    return fd_write_all(fd, content, error) &&
           (!replaced || fchmod(fd, replaced->st_mode & ACCESSPERMS) == 0) && fdatasync(fd) == 0;
}

/* A file may always be replaced by one that is no larger. */
static bool has_room(const struct workspace *workspace, const struct location *location,
                     size_t bytes)
{
    if (!workspace->quota || location->place != workspace->view.places.items)
        return true;
    struct stat status;
    int64_t growth = guest_folder_cost(bytes);
    if (lstat(location->source.ptr, &status) == 0)
        growth -= guest_folder_cost((uint64_t)status.st_blocks * S_BLKSIZE);
    return growth <= 0 ||
           growth <= guest_folder_room(location->place->source.ptr, workspace->quota);
}

bool workspace_write(const struct workspace *workspace, struct str path, struct str content,
                     struct error *error)
{
    struct location location;
    if (!locate(workspace, path, TO_WRITE, &location, error))
        return false;
    if (!has_room(workspace, &location, content.len))
        return refuse(error, EDQUOT, path, GUEST_FOLDER_FULL);
    AUTO(fd_close) int folder = folder_make_exact(path_folder(location.source));
    if (folder < 0)
        return fail(error, path);
    const char *name = path_name(location.source).ptr;
    struct stat status;
    bool replaces = fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (replaces && !check_regular(&status, path, error))
        return false;

    const char *temporary = arena_printf(workspace->arena, ".ocl-%s",
                                         random_hex(workspace->arena, TEMPORARY_NAME_BYTES).ptr)
                                .ptr;
    AUTO(fd_close) int fd = open_beneath(folder, temporary, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (fd >= 0 && fill(fd, content, replaces ? &status : NULL, error) &&
        renameat(folder, temporary, folder, name) == 0)
        return true;
    fail(error, path);
    unlinkat(folder, temporary, 0);
    return false;
}

static int open_parent(const struct workspace *workspace, const struct location *location)
{
    struct str parent = arena_copy(workspace->arena, path_folder(location->source));
    return path_open_exact(parent.ptr, O_PATH | O_DIRECTORY, 0);
}

bool workspace_remove(const struct workspace *workspace, struct str path, struct error *error)
{
    struct location location;
    if (!locate(workspace, path, TO_REMOVE, &location, error))
        return false;
    AUTO(fd_close) int folder = open_parent(workspace, &location);
    return (folder >= 0 && unlinkat(folder, path_name(location.source).ptr, 0) == 0) ||
           fail(error, path);
}

bool workspace_move(const struct workspace *workspace, struct str from, struct str to,
                    struct error *error)
{
    struct location old;
    struct location new;
    if (!locate(workspace, from, TO_REMOVE, &old, error) ||
        !locate(workspace, to, TO_REMOVE, &new, error))
        return false;
    const char *name = path_name(old.source).ptr;
    AUTO(fd_close) int old_folder = open_parent(workspace, &old);
    struct stat status;
    if (old_folder < 0 || fstatat(old_folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return fail(error, from);
    /* A folder would take what is hidden in it along. */
    if (!S_ISLNK(status.st_mode) && !check_regular(&status, from, error))
        return false;
    /* The folders that it makes take room too. */
    if (!str_eq(path_folder(old.source), path_folder(new.source)) && !has_room(workspace, &new, 0))
        return refuse(error, EDQUOT, to, GUEST_FOLDER_FULL);
    AUTO(fd_close) int new_folder = folder_make_exact(path_folder(new.source));
    return (new_folder >= 0 && renameat2(old_folder, name, new_folder, path_name(new.source).ptr,
                                         RENAME_NOREPLACE) == 0) ||
           fail(error, to);
}

/* type is a dirent's, which some file systems leave unknown. */
static void add_entry(struct arena *arena, struct folder_entries *entries, struct str name,
                      unsigned type, struct str source)
{
    struct stat status;
    if (type == DT_UNKNOWN && lstat(source.ptr, &status) == 0)
        type = IFTODT(status.st_mode);
    enum entry_kind kind = type == DT_REG   ? ENTRY_FILE
                           : type == DT_DIR ? ENTRY_FOLDER
                           : type == DT_LNK ? ENTRY_LINK
                                            : ENTRY_OTHER;
    *VEC_PUSH(arena, entries) = (struct folder_entry){arena_copy(arena, name), kind};
}

static bool is_mount_point(const struct workspace *workspace, struct str folder, struct str name)
{
    VEC_EACH (place, &workspace->view.places) {
        if (str_eq(path_name(place->target), name) && str_eq(path_folder(place->target), folder))
            return true;
    }
    return false;
}

static void add_own_entries(const struct workspace *workspace, const struct location *location,
                            DIR *folder, struct folder_entries *entries)
{
    AUTO(buf_release) struct buf source = {0};
    buf_printf(&source, "%s/", location->source.ptr);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct str name = str_from(entry->d_name);
        buf_truncate(&source, location->source.len + 1);
        buf_add(&source, name);
        if (!str_is(name, ".") && !str_is(name, "..") &&
            !is_mount_point(workspace, location->name, name) &&
            !is_hidden(workspace, location->place, buf_str(&source)))
            add_entry(workspace->arena, entries, name, entry->d_type, buf_str(&source));
    }
}

static int compare_entries(const void *a, const void *b)
{
    return str_compare(((const struct folder_entry *)a)->name,
                       ((const struct folder_entry *)b)->name);
}

bool workspace_list(const struct workspace *workspace, struct str path,
                    struct folder_entries *entries, struct error *error)
{
    struct location location;
    if (!locate(workspace, path, TO_READ, &location, error))
        return false;
    AUTO(fd_close) int fd = path_open_exact(location.source.ptr, O_RDONLY | O_DIRECTORY, 0);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return fail(error, path);
    fd_take(&fd);
    *entries = (struct folder_entries){0};
    add_own_entries(workspace, &location, folder, entries);
    closedir(folder);
    VEC_EACH (place, &workspace->view.places) {
        if (str_eq(path_folder(place->target), location.name))
            add_entry(workspace->arena, entries, path_name(place->target), DT_UNKNOWN,
                      place->source);
    }
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
    return true;
}

struct str workspace_skill_folder(const struct launch *launch, const struct turn_request *turn,
                                  uint32_t index, struct arena *arena)
{
    return view_skill_folder(launch, caller_of(turn), index, arena);
}

int workspace_open_skill_folder(const struct launch *launch, uint32_t index)
{
    const struct layout *layout = &launch->layout;
    return view_open_shown(layout, layout->skill_folders.items[index]);
}

bool workspace_has_program(const struct launch *launch, struct str name)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str search_path = launch->manifest.sandbox.mode == SANDBOX_OFF
                                 ? launch->layout.search_path
                                 : STR(SANDBOX_PATH);
    return launch->manifest.sandbox.runtime == RUNTIME_DOCKER ||
           path_find_program(&arena, search_path, name).len;
}
