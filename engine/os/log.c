#include "engine/os/log.h"

#include "engine/os/clock.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <inttypes.h>
#include <unistd.h>

/* Keeps a line within what one write to a pipe delivers whole. */
enum { USUAL_LINE_BYTES = 400, VALUE_MAX_BYTES = 600 };

static const char *const level_names[] = {"info", "warning", "error"};
static enum log_format chosen_format;

void log_set_format(enum log_format format)
{
    chosen_format = format;
}

/* A busy gateway logs thousands of lines within a second, which is formatted just once. */
static void add_time(struct buf *line)
{
    static _Thread_local int64_t second = -1;
    static _Thread_local char text[CLOCK_TEXT_BYTES];
    int64_t now = clock_wall_ms();
    if (now / 1000 != second)
        clock_text(text, now);
    second = now / 1000;
    int64_t ms = now % 1000;
    const char end[] = {'.', (char)('0' + ms / 100), (char)('0' + ms / 10 % 10),
                        (char)('0' + ms % 10), 'Z'};
    buf_add(line, (struct str){text, CLOCK_TEXT_BYTES - sizeof "Z"});
    buf_add(line, (struct str){end, sizeof end});
}

static bool needs_quotes(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c <= ' ' || c >= 0x7f || c == '"' || c == '=')
            return true;
    }
    return false;
}

static void add_text_value(struct buf *line, struct str text)
{
    if (!needs_quotes(text)) {
        buf_add(line, text);
        return;
    }
    AUTO(buf_release) struct buf escaped = {0};
    json_put_str(&escaped, NULL, text);
    utf8_add_printable(line, buf_str(&escaped));
}

static void format_text(struct buf *line, enum log_level level, const struct log_field *fields)
{
    add_time(line);
    buf_printf(line, " %s %.*s", level_names[level], STR_ARG(fields->text));
    for (const struct log_field *field = fields + 1; field->name; field++) {
        if (field->is_number) {
            buf_printf(line, " %s=%" PRId64, field->name, field->number);
        } else if (field->text.len) {
            buf_add_char(line, ' ');
            buf_add(line, str_from(field->name));
            buf_add_char(line, '=');
            add_text_value(line, utf8_first_bytes(field->text, VALUE_MAX_BYTES));
        }
    }
}

static void format_json(struct buf *line, enum log_level level, const struct log_field *fields)
{
    buf_add(line, STR("{\"time\":\""));
    add_time(line);
    buf_add_char(line, '"');
    json_put_str(line, "level", str_from(level_names[level]));
    for (const struct log_field *field = fields; field->name; field++) {
        if (field->is_number)
            json_put_int(line, field->name, field->number);
        else if (field->text.len)
            json_put_str(line, field->name, utf8_first_bytes(field->text, VALUE_MAX_BYTES));
    }
    json_close_object(line);
}

void log_write(enum log_level level, const struct log_field *fields)
{
    AUTO(buf_release) struct buf line = {0};
    buf_reserve(&line, USUAL_LINE_BYTES);
    (chosen_format == LOG_FORMAT_JSON ? format_json : format_text)(&line, level, fields);
    buf_add_char(&line, '\n');
    struct error nowhere_to_report;
    UNUSED bool written = fd_write_all(STDERR_FILENO, buf_str(&line), &nowhere_to_report);
}
