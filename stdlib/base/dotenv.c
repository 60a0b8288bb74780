#include "stdlib/base/dotenv.h"

#include "stdlib/base/file.h"
#include "stdlib/base/unicode.h"

#include <errno.h>

/* In double quotes, and only there, \n and \r stand for line breaks. */
static struct str unescape(struct arena *arena, struct str text)
{
    char *out = arena_alloc(arena, text.len + 1, 1);
    size_t len = 0;
    while (text.len) {
        if (str_consume(&text, STR("\\n"))) {
            out[len++] = '\n';
        } else if (str_consume(&text, STR("\\r"))) {
            out[len++] = '\r';
        } else {
            out[len++] = text.ptr[0];
            text = str_skip(text, 1);
        }
    }
    return (struct str){out, len};
}

/* Takes a value, which may span lines if it is quoted, and the rest of its last line. */
static struct str take_value(struct arena *arena, struct str *text)
{
    struct str value;
    struct str rest;
    while (str_consume(text, STR(" ")) || str_consume(text, STR("\t")))
        continue;
    char quote = str_ptr(*text)[0];
    if ((quote == '"' || quote == '\'' || quote == '`') &&
        str_cut(str_skip(*text, 1), quote, &value, &rest)) {
        str_cut(rest, '\n', &rest, text);
        return quote == '"' ? unescape(arena, value) : arena_copy(arena, value);
    }
    str_cut(*text, '\n', &value, text);
    str_cut(value, '#', &value, &rest);
    return arena_copy(arena, unicode_trim(value));
}

bool dotenv_load(const char *path, struct arena *arena, struct map *variables, struct error *error)
{
    AUTO(buf_release) struct buf content = {0};
    /* A folder of that name is usually a Python environment. */
    if (!file_read(path, MIB, &content, error))
        return error->system == ENOENT || error->system == EISDIR;
    struct str text = buf_str(&content);
    if (!utf8_valid(text) || memchr(text.ptr, '\0', text.len))
        return error_set(error, "%s is not UTF-8 text; save it as UTF-8", path);
    while (text.len) {
        struct str line;
        struct str next_line;
        struct str name;
        str_cut(text, '\n', &line, &next_line);
        if (!str_cut(line, '=', &name, &line) || str_contains(name, STR("#"))) {
            text = next_line;
            continue;
        }
        text = str_skip(text, name.len + 1);
        name = unicode_trim(name);
        if (str_consume(&name, STR("export ")))
            name = unicode_trim(name);
        map_put(variables, arena_copy(arena, name), (void *)take_value(arena, &text).ptr);
    }
    return true;
}
