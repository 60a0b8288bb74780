/* Prints the diagnostics of one or more files in one of the formats of formats.def.
 *
 *     struct report report = {.format = report_format_named("json")};
 *     report_begin(&report);
 *     report_add(&report, &config.diags);    once for each file
 *     report_end(&report);                   then write report.out, and release it */
#ifndef OCL_DIAGNOSTICS_REPORT_H
#define OCL_DIAGNOSTICS_REPORT_H

#include "compiler/diagnostics/diag.h"

struct report;
struct excerpts;

struct report_format {
    const char *name;
    uint32_t limit;                       /* records shown for one file; the gravest are kept */
    void (*begin)(struct report *report); /* may be NULL */
    void (*record)(struct report *report, const struct diag *diag);
    void (*end)(struct report *report); /* may be NULL */
};

struct report {
    const struct report_format *format;
    bool color;
    enum severity least; /* milder records are left out, and not counted */
    struct buf out;
    uint32_t counts[SEVERITY_COUNT]; /* over all files, shown or not */
    uint32_t omitted;                /* records past the limit */
    struct sources *sources;         /* of the file being added, for the format */
    struct excerpts *excerpts;       /* likewise */
};

#define REPORT_FORMAT(name) extern const struct report_format report_format_##name;
#include "compiler/diagnostics/formats.def"
#undef REPORT_FORMAT

/* Ends in NULL. */
extern const struct report_format *const report_formats[];

/* NULL if there is none. */
const struct report_format *report_format_named(const char *name);

/* Whether fd is a terminal, and neither NO_COLOR nor TERM=dumb objects. */
bool report_wants_color(int fd);

void report_begin(struct report *report);
/* Appends the records in the order of their places. */
void report_add(struct report *report, struct diags *diags);
void report_end(struct report *report);
void report_release(struct report *report);

/* For a format: the path of the file that a span lies in, or of the config for the zero span. */
struct str report_path(const struct report *report, struct span span);

/* All of the above, as text on standard error, for commands whose output is something else. */
void report_to_stderr(struct diags *diags, enum severity least);

#endif
