#include "engine/tools/files/file_tool.h"

static bool write_file(struct tool_run *run, const struct workspace *workspace, struct buf *reply,
                       struct error *error)
{
    struct str path = json_get_str(run->arguments, "path");
    struct str content = json_get_str(run->arguments, "content");
    buf_printf(reply, "Wrote %zu bytes to %.*s.", content.len, STR_ARG(path));
    return workspace_write(workspace, path, content, error);
}

static void run_write(struct tool_run *run)
{
    file_tool_run(run, write_file);
}

const struct tool write_tool = {
    .spec = &write_spec,
    .records = TOOL_RECORDS_FILE,
    .run = run_write,
};
