#include "engine/net/sse.h"

static bool take_line(struct sse_reader *reader, struct str line, sse_handler *handler,
                      void *context)
{
    if (reader->bare_lines)
        return !line.len || handler(context, line);
    if (str_consume(&line, STR("data:"))) {
        str_consume(&line, STR(" "));
        if (reader->data.len)
            buf_add_char(&reader->data, '\n');
        buf_add(&reader->data, line);
    } else if (!line.len && reader->data.len) {
        bool go_on = handler(context, buf_str(&reader->data));
        buf_truncate(&reader->data, 0);
        return go_on;
    }
    return true;
}

static size_t line_length(struct str bytes)
{
    size_t len = 0;
    while (len < bytes.len && bytes.ptr[len] != '\n' && bytes.ptr[len] != '\r')
        len++;
    return len;
}

bool sse_feed(struct sse_reader *reader, struct str bytes, sse_handler *handler, void *context)
{
    while (bytes.len) {
        if (reader->after_carriage_return)
            str_consume(&bytes, STR("\n"));
        struct str line = str_first(bytes, line_length(bytes));
        bool whole = line.len < bytes.len;
        reader->after_carriage_return = whole && bytes.ptr[line.len] == '\r';
        bytes = str_skip(bytes, line.len + 1);

        if (reader->line.len + reader->data.len + line.len > SSE_EVENT_MAX_BYTES)
            return false;
        if (!whole || reader->line.len) {
            buf_add(&reader->line, line);
            line = buf_str(&reader->line);
        }
        if (whole) {
            if (!take_line(reader, line, handler, context))
                return false;
            buf_truncate(&reader->line, 0);
        }
    }
    return true;
}

void sse_release(struct sse_reader *reader)
{
    buf_release(&reader->line);
    buf_release(&reader->data);
}
