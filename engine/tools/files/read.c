#include "engine/tools/files/file_tool.h"

#include "engine/text/base64.h"
#include "engine/text/image.h"
#include "engine/text/lines.h"
#include "stdlib/base/file.h"
#include "stdlib/base/unicode.h"

#include <inttypes.h>
#include <unistd.h>

enum { PAGE_LINES = 2000, UTF8_MAX_BYTES = 4 };

#define START_BYTES (8 * KIB)
#define BLOCK_BYTES (64 * KIB)
/* Finding a line holds up the agent's other conversations, so the search is bounded. */
#define SEARCH_MAX_BYTES (256 * MIB)

/* The place of a page in a file. */
struct position {
    int64_t line;   /* from 1 */
    int64_t cursor; /* characters into it */
    size_t byte;
};

static bool read_block(int fd, size_t from, size_t count, struct buf *block, struct error *error)
{
    buf_truncate(block, 0);
    ssize_t got = pread(fd, buf_reserve(block, count), count, (off_t)from);
    buf_advance(block, got > 0 ? (size_t)got : 0);
    return got >= 0 || error_errno(error, "cannot read it");
}

static bool attach_picture(struct tool_run *run, int fd, struct str type, struct buf *reply,
                           struct error *error)
{
    const size_t most = TOOL_PICTURE_MAX_BASE64 / 4 * 3;
    AUTO(buf_release) struct buf bytes = {0};
    if (!read_block(fd, 0, most + 1, &bytes, error))
        return false;
    if (bytes.len > most)
        return error_set(error, "models take no picture of more than %zu bytes", most);
    struct part picture = part_picture(type, base64_text(&run->arena, buf_str(&bytes)));
    *VEC_PUSH(&run->arena, &run->pictures) = picture;
    buf_printf(reply, "[%s, %zu bytes]", type.ptr, bytes.len);
    return true;
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

/* Moves towards the wanted place, and says whether it lies in this block. */
static bool advance(struct position *at, const struct position *wanted, struct str block)
{
    while (block.len && at->line < wanted->line) {
        struct str line = text_take_line(&block);
        at->byte += line.len;
        at->line += line.ptr[line.len - 1] == '\n';
    }
    for (size_t i = 0; i < block.len; i++, at->byte++) {
        if (at->cursor == wanted->cursor && (!at->cursor || starts_character(block.ptr[i])))
            return true;
        if (block.ptr[i] == '\n')
            return true;
        at->cursor += starts_character(block.ptr[i]);
    }
    return false;
}

static bool seek(int fd, struct position *at, const struct position *wanted, struct error *error)
{
    AUTO(buf_release) struct buf block = {0};
    bool line_begun = false;
    while (at->byte < SEARCH_MAX_BYTES) {
        if (!read_block(fd, at->byte, BLOCK_BYTES, &block, error))
            return false;
        if (!block.len)
            return error_set(error, "that is past its end; it has %" PRId64 " lines",
                             at->line - !line_begun);
        if (advance(at, wanted, buf_str(&block)))
            return true;
        line_begun = block.data[block.len - 1] != '\n';
    }
    return error_set(error, "only its first %zu MiB can be read", SEARCH_MAX_BYTES / MIB);
}

/* Whole lines if any fits, and otherwise a part of one. text runs past the page if the file does.
 */
static void add_page(struct buf *reply, struct str text, struct position at, int64_t most_lines,
                     size_t most_bytes)
{
    int64_t lines = 0;
    size_t len = 0;
    for (struct str rest = text; rest.len && lines < most_lines; lines++) {
        size_t longer = len + text_take_line(&rest).len;
        if (longer > most_bytes)
            break;
        len = longer;
    }
    struct str page = lines ? str_first(text, len) : utf8_first_bytes(text, most_bytes);
    page.len -= page.len < text.len && str_ends_with(page, STR("\r"));
    text_add(reply, page, STR("\n"));
    if (!utf8_valid(page))
        buf_add(reply, STR("\n[Some bytes are not UTF-8. Use edit, which keeps them.]"));
    if (page.len == text.len)
        return;
    buf_printf(reply, "\n[There is more: use offset=%" PRId64, at.line + lines);
    if (!lines) {
        for (size_t i = 0; i < page.len; i++)
            at.cursor += starts_character(page.ptr[i]);
        buf_printf(reply, " cursor=%" PRId64, at.cursor);
    }
    buf_add(reply, STR(".]"));
}

static bool read_open_file(struct tool_run *run, int fd, struct buf *reply, struct error *error)
{
    AUTO(buf_release) struct buf block = {0};
    if (!read_block(fd, 0, START_BYTES, &block, error))
        return false;
    struct str start = buf_str(&block);
    struct str type = image_media_type(start);
    if (type.len)
        return attach_picture(run, fd, type, reply, error);
    if (!text_check(start, error))
        return false;
    str_consume(&start, TEXT_BOM);
    if (!start.len) {
        buf_add(reply, STR("[The file is empty.]"));
        return true;
    }
    struct position at = {.line = 1, .byte = block.len - start.len};
    struct position wanted = {.line = json_get_int(run->arguments, "offset", 1),
                              .cursor = json_get_int(run->arguments, "cursor", 0)};
    size_t most_bytes = file_tool_page_bytes(run);
    if (!seek(fd, &at, &wanted, error) ||
        !read_block(fd, at.byte, most_bytes + UTF8_MAX_BYTES, &block, error))
        return false;
    add_page(reply, buf_str(&block), at, json_get_int(run->arguments, "limit", PAGE_LINES),
             most_bytes);
    return true;
}

static bool read_file(struct tool_run *run, const struct workspace *workspace, struct buf *reply,
                      struct error *error)
{
    struct str path = json_get_str(run->arguments, "path");
    AUTO(fd_close) int fd = workspace_read(workspace, path, error);
    return fd >= 0 &&
           (read_open_file(run, fd, reply, error) || error_wrap(error, "%.*s", STR_ARG(path)));
}

static void run_read(struct tool_run *run)
{
    file_tool_run(run, read_file);
}

const struct tool read_tool = {
    .spec = &read_spec,
    .effect = TOOL_READS,
    .run = run_read,
};
