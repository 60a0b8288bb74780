#include "engine/tools/files/changes.h"

#include "engine/tools/files/file_tool.h"
#include "stdlib/base/file.h"
#include "stdlib/base/random.h"

#include <errno.h>
#include <sys/stat.h>

/* A removal is a move to a hidden name, which is deleted when all steps have succeeded. */
enum change_kind { CHANGE_ADD, CHANGE_UPDATE, CHANGE_MOVE, CHANGE_REMOVE };

struct change {
    enum change_kind kind;
    struct str path;
    struct str file; /* its identity, by which another name for it is known */
    struct str to;
    struct str before;
    struct str after;
};

/* What a path will be, once the steps so far are taken. */
struct outlook {
    bool exists;
    struct str file;
    const struct change *writer; /* the last step to write it, if any */
    struct str source;           /* otherwise, where its content is now */
};

static struct str identity(const struct changes *changes, struct str path, struct error *error)
{
    struct stat status;
    AUTO(fd_close) int fd = workspace_read(changes->workspace, path, error);
    if (fd < 0 || fstat(fd, &status) != 0)
        return STR("");
    return arena_printf(changes->arena, "%ju:%ju", (uintmax_t)status.st_dev,
                        (uintmax_t)status.st_ino);
}

static bool foresee(const struct changes *changes, struct str path, struct outlook *outlook,
                    struct error *error)
{
    struct str file = identity(changes, path, error);
    if (!file.len && error->system != ENOENT)
        return false;
    *outlook = (struct outlook){.exists = file.len > 0, .file = file, .source = path};
    for (size_t i = changes->steps.count; i-- > 0;) {
        const struct change *step = &changes->steps.items[i];
        if (step->kind == CHANGE_MOVE && str_eq(step->to, outlook->source)) {
            outlook->exists = true;
            outlook->source = step->path;
            file = step->file;
        } else if (str_eq(step->path, outlook->source) || (file.len && str_eq(step->file, file))) {
            outlook->exists = step->kind == CHANGE_ADD || step->kind == CHANGE_UPDATE;
            outlook->writer = step;
            break;
        }
    }
    return true;
}

static bool expect(const struct changes *changes, struct str path, bool exists,
                   struct outlook *outlook, struct error *error)
{
    if (!workspace_may_write(changes->workspace, path, error) ||
        !foresee(changes, path, outlook, error))
        return false;
    return outlook->exists == exists ||
           error_set(error, "%.*s %s", STR_ARG(path), exists ? "does not exist" : "already exists");
}

static bool plan(struct changes *changes, struct change step, struct error *error)
{
    struct outlook outlook;
    if (!expect(changes, step.path, step.kind != CHANGE_ADD, &outlook, error))
        return false;
    step.file = outlook.file;
    *VEC_PUSH(changes->arena, &changes->steps) = step;
    return true;
}

bool changes_read(struct changes *changes, struct str path, struct str *content,
                  struct error *error)
{
    struct outlook outlook;
    if (!expect(changes, path, true, &outlook, error))
        return false;
    if (outlook.writer) {
        *content = outlook.writer->after;
    } else {
        AUTO(buf_release) struct buf loaded = {0};
        AUTO(fd_close) int fd = workspace_read(changes->workspace, outlook.source, error);
        if (fd < 0 || !file_tool_load(fd, path, &loaded, error))
            return false;
        *content = arena_copy(changes->arena, buf_str(&loaded));
    }
    changes->loaded_bytes += content->len;
    return changes->loaded_bytes <= CHANGED_MAX_BYTES ||
           error_set(error, "its files hold more than %zu MiB", CHANGED_MAX_BYTES / MIB);
}

bool changes_add(struct changes *changes, struct str path, struct str content, struct error *error)
{
    return plan(changes, (struct change){CHANGE_ADD, path, .after = content}, error);
}

bool changes_update(struct changes *changes, struct str path, struct str before, struct str after,
                    struct error *error)
{
    return plan(changes, (struct change){CHANGE_UPDATE, path, .before = before, .after = after},
                error);
}

bool changes_move(struct changes *changes, struct str from, struct str to, struct error *error)
{
    struct outlook outlook;
    return expect(changes, to, false, &outlook, error) &&
           plan(changes, (struct change){CHANGE_MOVE, from, .to = to}, error);
}

bool changes_remove(struct changes *changes, struct str path, struct error *error)
{
    struct str hidden = arena_printf(changes->arena, "%.*s/.removed-%s", STR_ARG(path_folder(path)),
                                     random_hex(changes->arena, 8).ptr);
    return plan(changes, (struct change){CHANGE_REMOVE, path, .to = hidden}, error);
}

static bool take(const struct changes *changes, const struct change *step, struct error *error)
{
    if (step->to.len)
        return workspace_move(changes->workspace, step->path, step->to, error);
    /* A file that did not exist has no identity, so two names for it show only now. */
    if (step->kind == CHANGE_ADD && identity(changes, step->path, error).len)
        return error_set(error, "%.*s already exists", STR_ARG(step->path));
    return workspace_write(changes->workspace, step->path, step->after, error);
}

static bool undo(const struct workspace *workspace, const struct change *step, struct error *error)
{
    if (step->to.len)
        return workspace_move(workspace, step->to, step->path, error);
    return step->kind == CHANGE_ADD ? workspace_remove(workspace, step->path, error)
                                    : workspace_write(workspace, step->path, step->before, error);
}

static bool roll_back(const struct changes *changes, size_t taken, struct error *error)
{
    while (taken-- > 0) {
        const struct change *step = &changes->steps.items[taken];
        struct error cause;
        if (!undo(changes->workspace, step, &cause))
            return error_wrap(error, "the changes up to %.*s were made and cannot be undone (%s)",
                              STR_ARG(step->path), cause.message);
    }
    return error_wrap(error, "nothing was changed");
}

bool changes_commit(const struct changes *changes, struct error *error)
{
    for (size_t i = 0; i < changes->steps.count; i++) {
        if (!take(changes, &changes->steps.items[i], error))
            return roll_back(changes, i, error);
    }
    VEC_EACH (step, &changes->steps) {
        if (step->kind == CHANGE_REMOVE && !workspace_remove(changes->workspace, step->to, error))
            return error_wrap(error, "the changes were made, but a deleted file is left over");
    }
    return true;
}
