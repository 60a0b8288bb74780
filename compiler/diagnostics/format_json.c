/* One JSON object for programs: {"diagnostics": [...]}, and "omitted" if the limit cut it short. */
#include "compiler/diagnostics/report.h"

#include "stdlib/base/json_writer.h"

static void begin(struct report *report)
{
    json_open_object(&report->out, NULL);
    json_open_array(&report->out, "diagnostics");
}

static void put_place(struct report *report, struct span span)
{
    struct position start = source_position(report->sources, span);
    struct position end =
        source_position(report->sources, (struct span){span.file, span.end, span.end});
    json_put_str(&report->out, "file", report_path(report, span));
    json_put_int(&report->out, "line", span.file ? start.line : 1);
    json_put_int(&report->out, "column", span.file ? start.column : 1);
    json_put_int(&report->out, "endLine", span.file ? end.line : 1);
    json_put_int(&report->out, "endColumn", span.file ? end.column : 1);
}

static void record(struct report *report, const struct diag *diag)
{
    struct buf *out = &report->out;
    json_open_object(out, NULL);
    json_put_str(out, "rule", str_from(diag->rule));
    json_put_str(out, "severity", str_from(severity_name(diag->severity)));
    json_put_str(out, "message", diag->message);
    put_place(report, diag->span);
    json_open_array(out, "path");
    ast_put_path(out, diag->node);
    json_close_array(out);
    if (diag->hint.len)
        json_put_str(out, "hint", diag->hint);
    if (diag->places) {
        json_open_array(out, "related");
        for (const struct diag_place *place = diag->places; place; place = place->next) {
            json_open_object(out, NULL);
            json_put_str(out, "message", place->message);
            put_place(report, place->span);
            json_close_object(out);
        }
        json_close_array(out);
    }
    json_close_object(out);
}

static void end(struct report *report)
{
    json_close_array(&report->out);
    if (report->omitted)
        json_put_int(&report->out, "omitted", report->omitted);
    json_close_object(&report->out);
    buf_add_char(&report->out, '\n');
}

const struct report_format report_format_json = {
    .name = "json", .limit = 5000, .begin = begin, .record = record, .end = end};
