#include "compiler/diagnostics/report.h"

#include "compiler/diagnostics/privacy.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const struct report_format *const report_formats[] = {
#define REPORT_FORMAT(name) &report_format_##name,
#include "compiler/diagnostics/formats.def"
#undef REPORT_FORMAT
    NULL,
};

const struct report_format *report_format_named(const char *name)
{
    const struct report_format *const *format = report_formats;
    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

bool report_wants_color(int fd)
{
    return isatty(fd) && !str_from(getenv("NO_COLOR")).len &&
           !str_is(str_from(getenv("TERM")), "dumb");
}

void report_begin(struct report *report)
{
    if (report->format->begin)
        report->format->begin(report);
}

struct entry {
    const struct diag *diag;
    uint32_t arrival;
};

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int by_place(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->diag->span.file != b->diag->span.file)
        return compare_numbers(a->diag->span.file, b->diag->span.file);
    if (a->diag->span.begin != b->diag->span.begin)
        return compare_numbers(a->diag->span.begin, b->diag->span.begin);
    return compare_numbers(a->arrival, b->arrival);
}

void report_add(struct report *report, struct diags *diags)
{
    AUTO(excerpts_release) struct excerpts excerpts = {.diags = diags};
    struct entry *entries = ARENA_ARRAY(&excerpts.arena, struct entry, diags->records.count);
    for (uint32_t i = 0; i < diags->records.count; i++)
        entries[i] = (struct entry){diags->records.items[i], i};
    qsort(entries, diags->records.count, sizeof *entries, by_place);

    size_t quota[SEVERITY_COUNT] = {0};
    size_t room = report->format->limit;
    for (int severity = SEVERITY_ERROR; severity >= (int)report->least; severity--) {
        quota[severity] = size_min(room, diags->counts[severity]);
        room -= quota[severity];
        report->counts[severity] += diags->counts[severity];
        report->omitted += diags->counts[severity] - (uint32_t)quota[severity];
    }

    uint32_t shown = 0;
    for (uint32_t i = 0; i < diags->records.count; i++) {
        const struct diag *diag = entries[i].diag;
        if (!diag->suppressed && quota[diag->severity]) {
            quota[diag->severity]--;
            entries[shown++] = entries[i];
            excerpts_want(&excerpts, diag->span);
            for (const struct diag_place *place = diag->places; place; place = place->next)
                excerpts_want(&excerpts, place->span);
        }
    }

    report->sources = diags->sources;
    report->excerpts = &excerpts;
    for (uint32_t i = 0; i < shown; i++)
        report->format->record(report, entries[i].diag);
    report->excerpts = NULL;
}

struct str report_path(const struct report *report, struct span span)
{
    return report->sources->files.items[span.file ? span.file - 1 : 0]->path;
}

void report_end(struct report *report)
{
    if (report->format->end)
        report->format->end(report);
}

void report_release(struct report *report)
{
    buf_release(&report->out);
}

void report_to_stderr(struct diags *diags, enum severity least)
{
    AUTO(report_release)
    struct report report = {.format = &report_format_text, .least = least};
    report.color = report_wants_color(STDERR_FILENO);
    report_begin(&report);
    report_add(&report, diags);
    report_end(&report);
    fwrite(buf_str(&report.out).ptr, 1, report.out.len, stderr);
}
