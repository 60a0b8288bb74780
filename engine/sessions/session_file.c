#include "engine/sessions/session_file.h"

#include "engine/sessions/backend.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READABLE_NAME_BYTES = 120, LINE_GUESS_BYTES = 1024, HEADER_MAX_BYTES = 65536 };

#define MORE ",\"more\":true}"

struct str session_file_stem(struct arena *arena, struct str session)
{
    char readable[READABLE_NAME_BYTES + 1] = "";
    for (size_t i = 0; i < size_min(session.len, READABLE_NAME_BYTES); i++)
        readable[i] = isalnum((unsigned char)session.ptr[i]) ? session.ptr[i] : '_';
    return arena_printf(arena, "%s-%016" PRIx64, readable, hash_str(session, 0));
}

struct str session_file_name_of_stem(struct arena *arena, struct str stem, bool one_off)
{
    return ARENA_CONCAT(arena, stem, one_off ? STR(".once.jsonl") : STR(".jsonl"));
}

struct str session_file_name(struct arena *arena, struct str session, bool one_off)
{
    return session_file_name_of_stem(arena, session_file_stem(arena, session), one_off);
}

bool session_file_is_named(struct str name, bool one_off)
{
    return !str_starts_with(name, STR(".")) && str_ends_with(name, STR(".jsonl")) &&
           str_ends_with(name, STR(".once.jsonl")) == one_off;
}

void session_header_put(struct buf *out, struct str session, bool one_off)
{
    AUTO(buf_release) struct buf line = {0};
    json_open_object(&line, NULL);
    json_put_int(&line, "version", STORE_FORMAT_VERSION);
    json_put_str(&line, "session", session);
    if (one_off)
        json_put_bool(&line, "oneOff", true);
    buf_printf(out, "%s}\n", line.data);
}

static bool read_range(const struct session_file *file, off_t from, size_t count, struct buf *out,
                       struct error *error)
{
    buf_truncate(out, 0);
    ssize_t got = pread(file->fd, buf_reserve(out, count), count, from);
    if (got < 0)
        return error_errno(error, "cannot read %s", file->name.ptr);
    buf_advance(out, (size_t)got);
    return true;
}

bool session_file_read_header(struct session_file *file, struct arena *arena, struct error *error)
{
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return error_errno(error, "cannot read %s", file->name.ptr);
    file->size = status.st_size;
    AUTO(buf_release) struct buf head = {0};
    struct str line;
    struct str rest;
    for (size_t count = LINE_GUESS_BYTES; !str_cut(buf_str(&head), '\n', &line, &rest);
         count *= 8) {
        if (head.len >= (size_t)file->size)
            return true;
        if (count > HEADER_MAX_BYTES)
            return error_set(error, "%s does not start with a header", file->name.ptr);
        if (!read_range(file, 0, count, &head, error))
            return false;
    }
    AUTO(json_release) struct json_object *header = json_parse_object(line, error);
    file->session = arena_copy(arena, json_get_str(header, "session"));
    file->start = (off_t)line.len + 1;
    file->version = json_get_int(header, "version", 0);
    return backend_check_version(file->name.ptr, file->version, STORE_FORMAT_VERSION, error);
}

/* The lines that end at end: about so many bytes of them, and at least one. */
static bool read_lines_before(const struct session_file *file, off_t end, size_t bytes,
                              struct buf *lines, struct error *error)
{
    for (size_t left = (size_t)(end - file->start);; bytes *= 4) {
        size_t count = size_min(bytes, left);
        if (!read_range(file, end - (off_t)count, count, lines, error))
            return false;
        if (lines->len < count)
            return error_set(error, "%s changed while it was read", file->name.ptr);
        if (count == left)
            return true;
        const char *cut = memchr(lines->data, '\n', count - 1);
        if (cut) {
            buf_drop(lines, (size_t)(cut - lines->data) + 1);
            return true;
        }
    }
}

/* Removes and returns the last line, with its newline, of a text that is not empty. */
static struct str take_last_line(struct str *text)
{
    const char *cut = memrchr(text->ptr, '\n', text->len - 1);
    struct str line = str_skip(*text, cut ? (size_t)(cut - text->ptr) + 1 : 0);
    text->len -= line.len;
    return line;
}

static bool ends_an_append(struct str line)
{
    struct str trimmed = unicode_trim(line);
    if (!trimmed.len || str_ends_with(trimmed, STR(MORE)))
        return false;
    if (str_ends_with(line, STR("\n")))
        return !memchr(line.ptr, '\0', line.len); /* a block that never reached the disk */
    struct error ignored;
    AUTO(json_release) struct json_object *whole = json_parse_object(line, &ignored);
    return whole;
}

bool session_file_find_end(struct session_file *file, struct error *error)
{
    AUTO(buf_release) struct buf lines = {0};
    for (file->end = file->start ? file->size : 0; file->end > file->start;) {
        if (!read_lines_before(file, file->end, LINE_GUESS_BYTES, &lines, error))
            return false;
        struct str line = take_last_line(&(struct str){lines.data, lines.len});
        if (ends_an_append(line)) {
            file->lacks_newline = !str_ends_with(line, STR("\n"));
            break;
        }
        file->end -= (off_t)line.len;
    }
    return true;
}

bool session_file_read(const struct session_file *file, uint64_t cursor, struct arena *arena,
                       struct store_answer *answer, struct error *error)
{
    off_t end = cursor && cursor < (uint64_t)file->end ? (off_t)cursor : file->end;
    AUTO(buf_release) struct buf lines = {0};
    if (end <= file->start)
        return true;
    if (!read_lines_before(file, end, STORE_PAGE_BYTES, &lines, error))
        return false;
    end -= (off_t)lines.len;
    answer->cursor = end > file->start ? (uint64_t)end : 0;
    for (struct str rest = arena_copy(arena, buf_str(&lines)); rest.len;) {
        struct str line = unicode_trim(take_last_line(&rest));
        if (line.len)
            strs_push(arena, &answer->lines, line);
    }
    return true;
}

static bool has_current_version(struct str header)
{
    struct error ignored;
    AUTO(json_release) struct json_object *object = json_parse_object(header, &ignored);
    return json_get_int(object, "version", 0) == STORE_FORMAT_VERSION;
}

/* One digit changes, which no crash can tear, and it is on disk before any line that an older
 * release would misread. An editor may have moved it, so each digit like it is tried. */
static bool raise_version(const struct session_file *file, struct error *error)
{
    _Static_assert(STORE_FORMAT_VERSION <= 9, "a version is one digit");
    const char old_digit = (char)('0' + file->version);
    const char new_digit = '0' + STORE_FORMAT_VERSION;
    AUTO(buf_release) struct buf header = {0};
    if (!read_range(file, 0, (size_t)file->start - 1, &header, error))
        return false;
    for (size_t at = 0; at < header.len; at++) {
        if (header.data[at] != old_digit)
            continue;
        header.data[at] = new_digit;
        if (has_current_version(buf_str(&header)))
            return (pwrite(file->fd, &new_digit, 1, (off_t)at) == 1 && fdatasync(file->fd) == 0) ||
                   error_errno(error, "cannot write %s", file->name.ptr);
        header.data[at] = old_digit;
    }
    return error_set(error, "%s changed while it was read", file->name.ptr);
}

bool session_file_append(const struct session_file *file, const struct store_order *order,
                         struct error *error)
{
    AUTO(buf_release) struct buf text = {0};
    if (!file->start)
        session_header_put(&text, order->session, order->one_off);
    else if (file->version < STORE_FORMAT_VERSION && !raise_version(file, error))
        return false;
    if (file->lacks_newline)
        buf_add_char(&text, '\n');
    for (size_t i = 0; i < order->lines.count; i++) {
        buf_add(&text, str_first(order->lines.items[i], order->lines.items[i].len - 1));
        buf_add(&text, i + 1 < order->lines.count ? STR(MORE "\n") : STR("}\n"));
    }
    if ((file->size > file->end && ftruncate(file->fd, file->end) != 0) ||
        lseek(file->fd, file->end, SEEK_SET) < 0)
        return error_errno(error, "cannot write %s", file->name.ptr);
    if (fd_write_all(file->fd, buf_str(&text), error))
        return true;
    error_prefix(error, "%s", file->name.ptr);
    return false;
}
