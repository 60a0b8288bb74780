/* Workflow commands, which GitHub Actions shows as annotations. Each is one line. */
#include "compiler/diagnostics/report.h"

#include "stdlib/base/unicode.h"

static const char *const commands[SEVERITY_COUNT] = {"notice", "warning", "error"};

/* The runner decodes what is encoded here. Line breaks are visible escapes already. */
static void add_escaped(struct buf *out, struct str text, const char *special)
{
    AUTO(buf_release) struct buf printable = {0};
    utf8_add_printable(&printable, text);
    for (size_t i = 0; i < printable.len; i++) {
        if (strchr(special, printable.data[i]))
            buf_printf(out, "%%%02X", (unsigned)printable.data[i]);
        else
            buf_add_char(out, printable.data[i]);
    }
}

static void add_region(struct report *report, struct span span)
{
    struct position start = source_position(report->sources, span);
    struct position end =
        source_position(report->sources, (struct span){span.file, span.end, span.end});
    buf_printf(&report->out, ",line=%u,endLine=%u", start.line, end.line);
    if (start.line == end.line)
        buf_printf(&report->out, ",col=%u,endColumn=%u", start.column, end.column);
}

static void record(struct report *report, const struct diag *diag)
{
    struct buf *out = &report->out;
    struct str path = report_path(report, diag->span);
    str_consume(&path, STR("./"));
    buf_printf(out, "::%s file=", commands[diag->severity]);
    add_escaped(out, path, "%:,");
    if (diag->span.file)
        add_region(report, diag->span);
    buf_printf(out, ",title=%s::", diag->rule);
    add_escaped(out, diag->message, "%");
    if (diag->hint.len) {
        buf_add(out, STR("%0A"));
        add_escaped(out, diag->hint, "%");
    }
    for (const struct diag_place *place = diag->places; place; place = place->next) {
        buf_add(out, STR("%0A"));
        add_escaped(out, report_path(report, place->span), "%");
        buf_printf(out, ":%u: ", source_position(report->sources, place->span).line);
        add_escaped(out, place->message, "%");
    }
    buf_add_char(out, '\n');
}

static void end(struct report *report)
{
    if (report->omitted)
        buf_printf(&report->out, "%u more findings are not shown\n", report->omitted);
}

const struct report_format report_format_github = {
    .name = "github", .limit = 100, .record = record, .end = end};
