/* For people, in the manner of clang: the place, the message, and the source line with a marker. */
#include "compiler/diagnostics/report.h"

#include "compiler/diagnostics/privacy.h"
#include "stdlib/base/unicode.h"

#include <utf8proc.h>

/* A line longer than WINDOW bytes is shown from LEAD bytes before the marker. */
enum { WINDOW = 120, LEAD = 40 };

#define BOLD "\033[1m"
#define GREEN "\033[1;32m"
#define PLAIN "\033[0m"

static const char *const severity_colors[SEVERITY_COUNT] = {"\033[1;36m", "\033[1;35m",
                                                            "\033[1;31m"};

/* A line as it is printed, and the columns that the marker takes. */
struct excerpt {
    struct buf text;
    size_t width;
    size_t marker_begin;
    size_t marker_end;
};

static void paint(struct report *report, const char *color)
{
    if (report->color)
        buf_add(&report->out, str_from(color));
}

static void excerpt_add(struct excerpt *excerpt, struct str text)
{
    size_t start = excerpt->text.len;
    utf8_add_printable(&excerpt->text, str_is(text, "\t") ? STR("    ") : text);
    for (struct str added = str_skip(buf_str(&excerpt->text), start); added.len;) {
        int32_t c = utf8_next(&added);
        excerpt->width += c < 0x80 ? 1 : (size_t)utf8proc_charwidth(c);
    }
}

/* The length of the character at an offset, or of the run of hidden bytes that starts there. */
static uint32_t piece_length(struct str text, const bool *hidden, uint32_t at)
{
    if (hidden[at]) {
        const bool *end = memchr(hidden + at, false, text.len - at);
        return (uint32_t)(end ? (size_t)(end - hidden) : text.len) - at;
    }
    return (uint32_t)utf8_first_chars(str_skip(text, at), 1).len;
}

static void cut_excerpt(struct report *report, struct span span, struct excerpt *excerpt)
{
    struct span line = source_line(report->sources, span);
    struct str text = source_text(report->sources, (struct span){span.file, 0, line.end});
    const bool *hidden = excerpts_hidden(report->excerpts, span.file);
    uint32_t at = line.begin;
    if (line.end - line.begin > WINDOW && span.begin > line.begin + LEAD) {
        at = (uint32_t)utf8_first_bytes(text, span.begin - LEAD).len;
        excerpt_add(excerpt, STR("..."));
    }
    size_t limit = excerpt->text.len + WINDOW;
    excerpt->marker_begin = excerpt->width;
    while (at < line.end && (at <= span.begin || excerpt->text.len < limit)) {
        uint32_t len = piece_length(text, hidden, at);
        excerpt_add(excerpt, hidden[at] ? STR("***") : str_first(str_skip(text, at), len));
        if (at < span.end)
            excerpt->marker_end = excerpt->width;
        at += len;
        if (at <= span.begin)
            excerpt->marker_begin = excerpt->width;
    }
    if (at < line.end)
        excerpt_add(excerpt, STR("..."));
}

static void put_excerpt(struct report *report, struct span span, struct str hint)
{
    struct buf *out = &report->out;
    struct excerpt excerpt = {0};
    cut_excerpt(report, span, &excerpt);
    size_t start = out->len;
    buf_printf(out, " %4u", source_position(report->sources, span).line);
    int gutter = (int)(out->len - start);
    buf_printf(out, " | %s\n", buf_str(&excerpt.text).ptr);
    buf_printf(out, "%*s | %*s", gutter, "", (int)excerpt.marker_begin, "");
    paint(report, GREEN);
    buf_add_char(out, '^');
    for (size_t i = excerpt.marker_begin + 1; i < excerpt.marker_end; i++)
        buf_add_char(out, '~');
    if (hint.len)
        buf_add_char(out, ' ');
    utf8_add_printable(out, hint);
    paint(report, PLAIN);
    buf_add_char(out, '\n');
    buf_release(&excerpt.text);
}

static void put_place(struct report *report, struct span span)
{
    struct position position = source_position(report->sources, span);
    utf8_add_printable(&report->out, report_path(report, span));
    if (span.file)
        buf_printf(&report->out, ":%u:%u", position.line, position.column);
}

static void put_heading(struct report *report, struct span span, enum severity severity,
                        struct str message)
{
    paint(report, BOLD);
    put_place(report, span);
    buf_add(&report->out, STR(": "));
    paint(report, severity_colors[severity]);
    buf_printf(&report->out, "%s: ", severity_name(severity));
    paint(report, PLAIN BOLD);
    utf8_add_printable(&report->out, message);
    paint(report, PLAIN);
}

static void put_include_trail(struct report *report, struct span span)
{
    const struct source *source = source_of(report->sources, span);
    if (source && source->included_at.file) {
        put_include_trail(report, source->included_at);
        buf_add(&report->out, STR("In file included from "));
        put_place(report, source->included_at);
        buf_add(&report->out, STR(":\n"));
    }
}

static void record(struct report *report, const struct diag *diag)
{
    put_include_trail(report, diag->span);
    put_heading(report, diag->span, diag->severity, diag->message);
    buf_printf(&report->out, " [%s]\n", diag->rule);
    if (diag->span.file) {
        put_excerpt(report, diag->span, diag->hint);
    } else if (diag->hint.len) {
        put_heading(report, diag->span, SEVERITY_NOTE, diag->hint);
        buf_add_char(&report->out, '\n');
    }
    for (const struct diag_place *place = diag->places; place; place = place->next) {
        put_heading(report, place->span, SEVERITY_NOTE, place->message);
        buf_add_char(&report->out, '\n');
        put_excerpt(report, place->span, STR(""));
    }
}

static void end(struct report *report)
{
    const char *separator = "";
    for (int severity = SEVERITY_ERROR; severity >= 0; severity--) {
        uint32_t count = report->counts[severity];
        if (count) {
            buf_printf(&report->out, "%s%u %s%s", separator, count,
                       severity_name((enum severity)severity), count == 1 ? "" : "s");
            separator = ", ";
        }
    }
    if (report->omitted)
        buf_printf(&report->out, " (%u not shown)", report->omitted);
    if (*separator)
        buf_add_char(&report->out, '\n');
}

const struct report_format report_format_text = {
    .name = "text", .limit = 100, .record = record, .end = end};
