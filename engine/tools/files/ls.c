#include "engine/tools/files/file_tool.h"

#include "stdlib/base/json_writer.h"

enum { PAGE_ENTRIES = 500 };

/* Quoted, since a name may hold a line break. */
static void add_name(struct buf *out, struct str name)
{
    buf_add_char(out, '"');
    json_add_escaped(out, name);
    buf_add_char(out, '"');
}

static bool list_folder(struct tool_run *run, const struct workspace *workspace, struct buf *reply,
                        struct error *error)
{
    static const char *const marks[] = {[ENTRY_FILE] = "",
                                        [ENTRY_FOLDER] = "/",
                                        [ENTRY_LINK] = " (link)",
                                        [ENTRY_OTHER] = " (special)"};
    struct folder_entries entries = {0};
    if (!workspace_list(workspace, json_get_str(run->arguments, "path"), &entries, error))
        return false;
    struct str after = json_get_str(run->arguments, "after");
    int64_t room = json_get_int(run->arguments, "limit", PAGE_ENTRIES);
    VEC_EACH (entry, &entries) {
        if (str_compare(entry->name, after) <= 0)
            continue;
        if (room-- == 0 || reply->len > file_tool_page_bytes(run)) {
            buf_add(reply, STR("[There is more: use after="));
            add_name(reply, entry[-1].name);
            buf_add(reply, STR(".]"));
            break;
        }
        add_name(reply, entry->name);
        buf_printf(reply, "%s\n", marks[entry->kind]);
    }
    if (!reply->len)
        buf_add(reply, STR("[No entries.]"));
    return true;
}

static void run_ls(struct tool_run *run)
{
    file_tool_run(run, list_folder);
}

const struct tool ls_tool = {
    .spec = &ls_spec,
    .effect = TOOL_READS,
    .run = run_ls,
};
