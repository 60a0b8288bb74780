/* What the file tools share. Each does all its work before it returns, so the calls of one round
 * take effect in the order in which the model wrote them. */
#ifndef OCL_TOOLS_FILES_FILE_TOOL_H
#define OCL_TOOLS_FILES_FILE_TOOL_H

#include "engine/sandbox/workspace.h"
#include "engine/tools/tool.h"

/* Of a file that is to be changed, or of all the files of one patch. */
#define CHANGED_MAX_BYTES (16 * MIB)

typedef bool file_action(struct tool_run *run, const struct workspace *workspace, struct buf *reply,
                         struct error *error);

/* Acts on the turn's files, and ends the run with the reply or the error. */
void file_tool_run(struct tool_run *run, file_action *action);

/* Appends the whole of an open text file. path is for the error. */
MUST_USE bool file_tool_load(int fd, struct str path, struct buf *content, struct error *error);

/* How much one page may hold, with room left for the note that says how to go on. */
size_t file_tool_page_bytes(const struct tool_run *run);

#endif
