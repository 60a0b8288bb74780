#include "engine/tools/files/file_tool.h"

#include "engine/tools/files/changes.h"
#include "engine/tools/files/patch.h"

static bool plan_content(struct changes *changes, const struct file_patch *file,
                         struct error *error)
{
    struct str before = STR("");
    AUTO(buf_release) struct buf patched = {0};
    if (file->action == PATCH_UPDATE && !changes_read(changes, file->path, &before, error))
        return false;
    if (!patch_apply(file, before, &patched, error))
        return error_wrap(error, "%.*s", STR_ARG(file->path));
    struct str after = arena_copy(changes->arena, buf_str(&patched));
    return file->action == PATCH_ADD ? changes_add(changes, file->path, after, error)
                                     : changes_update(changes, file->path, before, after, error);
}

static bool plan_file(struct changes *changes, const struct file_patch *file, struct error *error)
{
    if (file->action == PATCH_DELETE)
        return changes_remove(changes, file->path, error);
    if ((file->action == PATCH_ADD || file->hunks.count) && !plan_content(changes, file, error))
        return false;
    return !file->new_path.len || str_eq(file->new_path, file->path) ||
           changes_move(changes, file->path, file->new_path, error);
}

static bool apply(struct tool_run *run, const struct workspace *workspace, struct buf *reply,
                  struct error *error)
{
    static const char *const verbs[] = {
        [PATCH_ADD] = "Added", [PATCH_UPDATE] = "Updated", [PATCH_DELETE] = "Deleted"};
    struct patch patch = {0};
    struct changes changes = {.workspace = workspace, .arena = &run->arena};
    if (!patch_parse(json_get_str(run->arguments, "input"), &run->arena, &patch, error))
        return error_wrap(error, "bad patch");
    VEC_EACH (file, &patch) {
        if (!plan_file(&changes, file, error))
            return error_wrap(error, "nothing was changed");
        buf_printf(reply, "%s %.*s\n", verbs[file->action],
                   STR_ARG(str_or(file->new_path, file->path)));
    }
    return changes_commit(&changes, error);
}

static void run_apply_patch(struct tool_run *run)
{
    file_tool_run(run, apply);
}

const struct tool apply_patch_tool = {
    .spec = &apply_patch_spec,
    .run = run_apply_patch,
};
