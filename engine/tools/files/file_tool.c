#include "engine/tools/files/file_tool.h"

#include "engine/text/lines.h"
#include "stdlib/base/file.h"

#include <errno.h>

#define PAGE_BYTES (50 * KIB)
#define NOTE_BYTES (2 * KIB)

void file_tool_run(struct tool_run *run, file_action *action)
{
    struct error error;
    AUTO(buf_release) struct buf reply = {0};
    const struct workspace *workspace =
        workspace_open(run->host->launch, run->turn, &run->arena, &error);
    if (workspace && action(run, workspace, &reply, &error))
        tool_succeed(run, buf_str(&reply));
    else
        tool_fail(run, "%s", error.message);
}

bool file_tool_load(int fd, struct str path, struct buf *content, struct error *error)
{
    if (fd_read_all(fd, CHANGED_MAX_BYTES, content, error) && text_check(buf_str(content), error))
        return true;
    if (error->system == EFBIG)
        error_format(error, EFBIG, "it is larger than %zu MiB", CHANGED_MAX_BYTES / MIB);
    return error_wrap(error, "cannot change %.*s", STR_ARG(path));
}

size_t file_tool_page_bytes(const struct tool_run *run)
{
    size_t limit = run->host->launch->limits.tool_output_bytes;
    return size_min(PAGE_BYTES, limit - size_min(limit / 2, NOTE_BYTES));
}
