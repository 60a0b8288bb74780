#include "engine/tools/files/file_tool.h"

#include "engine/tools/files/replace.h"
#include "stdlib/base/file.h"

/* Models also send one pair beside the path. */
static void mend_arguments(struct json_object *arguments)
{
    if (json_get(arguments, "edits") || !json_get(arguments, "oldText"))
        return;
    struct json_object *pair = allocated(json_object_new_object());
    json_object_object_add(pair, "oldText", json_object_get(json_get(arguments, "oldText")));
    json_object_object_add(pair, "newText", json_object_get(json_get(arguments, "newText")));
    struct json_object *edits = allocated(json_object_new_array());
    json_object_array_add(edits, pair);
    json_object_object_add(arguments, "edits", edits);
}

static bool edit_file(struct tool_run *run, const struct workspace *workspace, struct buf *reply,
                      struct error *error)
{
    struct str path = json_get_str(run->arguments, "path");
    struct json_object *edits = json_get(run->arguments, "edits");
    struct replacements replacements = {0};
    for (size_t i = 0; i < json_count(edits); i++)
        *VEC_PUSH(&run->arena, &replacements) = (struct replacement){
            json_get_str(json_at(edits, i), "oldText"), json_get_str(json_at(edits, i), "newText")};

    AUTO(buf_release) struct buf before = {0};
    AUTO(buf_release) struct buf after = {0};
    AUTO(fd_close) int fd = workspace_read(workspace, path, error);
    if (fd < 0 || !file_tool_load(fd, path, &before, error))
        return false;
    if (!replace_all(buf_str(&before), &replacements, &after, error))
        return error_wrap(error, "%.*s is unchanged", STR_ARG(path));
    buf_printf(reply, "Edited %.*s.", STR_ARG(path));
    return workspace_write(workspace, path, buf_str(&after), error);
}

static void run_edit(struct tool_run *run)
{
    file_tool_run(run, edit_file);
}

const struct tool edit_tool = {
    .spec = &edit_spec,
    .records = TOOL_RECORDS_FILE,
    .mend_arguments = mend_arguments,
    .run = run_edit,
};
