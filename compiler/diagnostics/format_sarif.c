/* SARIF 2.1.0, as GitHub's code scanning reads it: one run, however many files there are. */
#include "compiler/diagnostics/report.h"

#include "compiler/diagnostics/rule_docs.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>

static void put_text(struct buf *out, const char *key, struct str text)
{
    json_open_object(out, key);
    json_put_str(out, "text", text);
    json_close_object(out);
}

/* In a message, square brackets make links and braces make placeholders. */
static void put_message(struct buf *out, struct str message, struct str hint)
{
    AUTO(buf_release) struct buf printable = {0};
    AUTO(buf_release) struct buf text = {0};
    utf8_add_printable(&printable, message);
    buf_add(&printable, hint.len ? STR("\n") : STR(""));
    utf8_add_printable(&printable, hint);
    for (size_t i = 0; i < printable.len; i++) {
        char c = printable.data[i];
        if (c == '[' || c == ']' || c == '\\')
            buf_add_char(&text, '\\');
        else if (c == '{' || c == '}')
            buf_add_char(&text, c);
        buf_add_char(&text, c);
    }
    put_text(out, "message", buf_str(&text));
}

static void put_rules(struct buf *out)
{
    AUTO(arena_release) struct arena arena = {0};
    struct rule_docs docs = rule_docs_read(&arena);
    json_open_array(out, "rules");
    VEC_EACH (entry, &docs) {
        json_open_object(out, NULL);
        json_put_str(out, "id", entry->id);
        put_text(out, "shortDescription", entry->summary);
        put_text(out, "fullDescription", entry->summary);
        json_open_object(out, "help");
        json_put_str(out, "text", entry->page);
        json_put_str(out, "markdown", entry->page);
        json_close_object(out);
        json_close_object(out);
    }
    json_close_array(out);
}

static void begin(struct report *report)
{
    struct buf *out = &report->out;
    json_open_object(out, NULL);
    json_put_str(out, "$schema", STR("https://json.schemastore.org/sarif-2.1.0.json"));
    json_put_str(out, "version", STR("2.1.0"));
    json_open_array(out, "runs");
    json_open_object(out, NULL);
    json_open_object(out, "tool");
    json_open_object(out, "driver");
    json_put_str(out, "name", STR(PACKAGE_NAME));
    json_put_str(out, "version", STR(PACKAGE_VERSION));
    put_rules(out);
    json_close_object(out);
    json_close_object(out);
    json_put_str(out, "columnKind", STR("unicodeCodePoints"));
    json_open_array(out, "results");
}

static void put_uri(struct buf *out, struct str path)
{
    AUTO(buf_release) struct buf uri = {0};
    str_consume(&path, STR("./"));
    buf_add(&uri, str_starts_with(path, STR("/")) ? STR("file://") : STR(""));
    for (size_t i = 0; i < path.len; i++) {
        unsigned char c = (unsigned char)path.ptr[i];
        if (isalnum(c) || (c && strchr("-._~/", c)))
            buf_add_char(&uri, (char)c);
        else
            buf_printf(&uri, "%%%02X", c);
    }
    json_put_str(out, "uri", buf_str(&uri));
}

/* A finding about the whole file stands on its first line, since one with no place is not shown. */
static void put_location(struct report *report, struct span span)
{
    struct buf *out = &report->out;
    json_open_object(out, "physicalLocation");
    json_open_object(out, "artifactLocation");
    put_uri(out, report_path(report, span));
    json_close_object(out);
    json_open_object(out, "region");
    struct position start = source_position(report->sources, span);
    json_put_int(out, "startLine", span.file ? start.line : 1);
    if (span.file) {
        struct position end =
            source_position(report->sources, (struct span){span.file, span.end, span.end});
        json_put_int(out, "startColumn", start.column);
        json_put_int(out, "endLine", end.line);
        json_put_int(out, "endColumn", end.column);
    }
    json_close_object(out);
    json_close_object(out);
}

static void record(struct report *report, const struct diag *diag)
{
    struct buf *out = &report->out;
    json_open_object(out, NULL);
    json_put_str(out, "ruleId", str_from(diag->rule));
    json_put_str(out, "level", str_from(severity_name(diag->severity)));
    put_message(out, diag->message, diag->hint);
    json_open_array(out, "locations");
    json_open_object(out, NULL);
    put_location(report, diag->span);
    json_close_object(out);
    json_close_array(out);
    json_open_array(out, "relatedLocations");
    int64_t id = 0;
    for (const struct diag_place *place = diag->places; place; place = place->next) {
        json_open_object(out, NULL);
        json_put_int(out, "id", ++id);
        put_message(out, place->message, STR(""));
        put_location(report, place->span);
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
}

static void end(struct report *report)
{
    struct buf *out = &report->out;
    json_close_array(out);
    if (report->omitted) {
        json_open_object(out, "properties");
        json_put_int(out, "omitted", report->omitted);
        json_close_object(out);
    }
    json_close_object(out);
    json_close_array(out);
    json_close_object(out);
    buf_add_char(out, '\n');
}

const struct report_format report_format_sarif = {
    .name = "sarif", .limit = 5000, .begin = begin, .record = record, .end = end};
