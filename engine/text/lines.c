#include "engine/text/lines.h"

#define JUDGED_BYTES (8 * KIB)

struct str text_take_line(struct str *text)
{
    const char *end = memchr(str_ptr(*text), '\n', text->len);
    struct str line = end ? str_first(*text, (size_t)(end - text->ptr) + 1) : *text;
    *text = str_skip(*text, line.len);
    return line;
}

struct str text_without_ending(struct str line)
{
    const char *bytes = str_ptr(line);
    if (!line.len || bytes[line.len - 1] != '\n')
        return line;
    return str_first(line, line.len - (line.len > 1 && bytes[line.len - 2] == '\r' ? 2 : 1));
}

struct str text_ending(struct str text)
{
    return str_ends_with(text_take_line(&text), STR("\r\n")) ? STR("\r\n") : STR("\n");
}

void text_add(struct buf *out, struct str text, struct str ending)
{
    while (text.len) {
        struct str line = text_take_line(&text);
        struct str bare = text_without_ending(line);
        buf_add(out, bare);
        if (bare.len < line.len)
            buf_add(out, ending);
    }
}

bool text_check(struct str start, struct error *error)
{
    if (str_starts_with(start, STR("\xff\xfe")) || str_starts_with(start, STR("\xfe\xff")))
        return error_set(error, "it is saved as UTF-16; save it as UTF-8");
    return !str_contains(str_first(start, JUDGED_BYTES), STR("\0")) ||
           error_set(error, "it is a binary file, not text");
}

enum text_match text_find(struct str text, struct str part, size_t *offset)
{
    const char *found = str_find(text, part);
    if (!found)
        return TEXT_MISSING;
    *offset = (size_t)(found - text.ptr);
    return str_contains(str_skip(text, *offset + 1), part) ? TEXT_AMBIGUOUS : TEXT_UNIQUE;
}
