#include "stdlib/base/json_writer.h"

#include "stdlib/base/unicode.h"

#include <inttypes.h>

static void separate(struct buf *out)
{
    if (!out->len)
        return;
    char last = out->data[out->len - 1];
    if (last != '{' && last != '[' && last != ':' && last != ',' && last != ' ' && last != '\n')
        buf_add_char(out, ',');
}

static void begin_value(struct buf *out, const char *key)
{
    if (key)
        json_put_key(out, str_from(key));
    else
        separate(out);
}

static void add_quoted(struct buf *out, struct str text)
{
    buf_add_char(out, '"');
    json_add_escaped(out, text);
    buf_add_char(out, '"');
}

static void add_escape(struct buf *out, int32_t c)
{
    if (c == '"' || c == '\\') {
        buf_add_char(out, '\\');
        buf_add_char(out, (char)c);
    } else if (c == '\n') {
        buf_add(out, STR("\\n"));
    } else if (c == '\t') {
        buf_add(out, STR("\\t"));
    } else if (c == UTF8_INVALID) {
        utf8_add(out, UNICODE_REPLACEMENT);
    } else {
        buf_printf(out, "\\u%04x", (unsigned)c);
    }
}

void json_add_escaped(struct buf *out, struct str text)
{
    size_t plain = 0;
    while (plain < text.len) {
        unsigned char byte = (unsigned char)text.ptr[plain];
        if (byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\') {
            plain++;
            continue;
        }
        struct str rest = str_skip(text, plain);
        int32_t c = utf8_next(&rest);
        if (c >= 0x80) {
            plain = text.len - rest.len;
            continue;
        }
        buf_add(out, str_first(text, plain));
        add_escape(out, c);
        text = rest;
        plain = 0;
    }
    buf_add(out, text);
}

void json_open_object(struct buf *out, const char *key)
{
    begin_value(out, key);
    buf_add_char(out, '{');
}

void json_close_object(struct buf *out)
{
    buf_add_char(out, '}');
}

void json_open_array(struct buf *out, const char *key)
{
    begin_value(out, key);
    buf_add_char(out, '[');
}

void json_close_array(struct buf *out)
{
    buf_add_char(out, ']');
}

void json_put_key(struct buf *out, struct str key)
{
    separate(out);
    add_quoted(out, key);
    buf_add_char(out, ':');
}

void json_put_str(struct buf *out, const char *key, struct str value)
{
    begin_value(out, key);
    add_quoted(out, value);
}

void json_put_strs(struct buf *out, const char *key, const struct strs *values)
{
    json_open_array(out, key);
    VEC_EACH (value, values)
        json_put_str(out, NULL, *value);
    json_close_array(out);
}

void json_put_int(struct buf *out, const char *key, int64_t value)
{
    begin_value(out, key);
    buf_printf(out, "%" PRId64, value);
}

void json_put_bool(struct buf *out, const char *key, bool value)
{
    json_put_raw(out, key, value ? STR("true") : STR("false"));
}

void json_put_raw(struct buf *out, const char *key, struct str json)
{
    if (json.len) {
        begin_value(out, key);
        buf_add(out, json);
    }
}

static void break_line(struct buf *out, size_t depth)
{
    buf_add_char(out, '\n');
    memset(buf_reserve(out, 2 * depth), ' ', 2 * depth);
    buf_advance(out, 2 * depth);
}

/* The length of the string that json starts with, quotes included. */
static size_t string_length(struct str json)
{
    size_t end = 1;
    while (end < json.len && json.ptr[end] != '"')
        end += json.ptr[end] == '\\' ? 2 : 1;
    return end + 1;
}

/* Up to and with the next bracket, comma or colon that is in no string. */
static size_t piece_length(struct str json)
{
    size_t len = 0;
    while (len < json.len) {
        char c = json.ptr[len];
        if (c == ',' || c == ':' || c == '{' || c == '[')
            return len + 1;
        if (len && (c == '}' || c == ']'))
            break;
        len += c == '"' ? string_length(str_skip(json, len)) : 1;
    }
    return len;
}

void json_indent(struct buf *out, struct str json)
{
    json_indent_at(out, json, 0);
}

void json_indent_at(struct buf *out, struct str json, size_t depth)
{
    for (bool is_empty = false; json.len;) {
        if ((json.ptr[0] == '}' || json.ptr[0] == ']') && !is_empty && depth)
            break_line(out, --depth);
        struct str piece = str_first(json, piece_length(json));
        buf_add(out, piece);
        json = str_skip(json, piece.len);
        char last = piece.ptr[piece.len - 1];
        bool opens = last == '{' || last == '[';
        is_empty = opens && json.len && (json.ptr[0] == '}' || json.ptr[0] == ']');
        if (opens && !is_empty)
            break_line(out, ++depth);
        else if (last == ',')
            break_line(out, depth);
        else if (last == ':')
            buf_add_char(out, ' ');
    }
}
