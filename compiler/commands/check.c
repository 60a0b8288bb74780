/* occ check FILE... */
#include "compiler/commands/pipeline.h"
#include "compiler/diagnostics/report.h"

#include <limits.h>
#include <unistd.h>

enum { FORMAT, STRICT };

static const struct command_option options[] = {
    [FORMAT] = {"format", "NAME", "of the report:"
#define REPORT_FORMAT(name) " " #name
#include "compiler/diagnostics/formats.def"
#undef REPORT_FORMAT
                ,
                0},
    [STRICT] = {"strict", NULL, "fail on warnings too", 0},
    {0},
};

static bool check_file(struct report *report, const char *path, enum target target)
{
    AUTO(unit_release) struct unit unit = {0};
    struct config_options source = {.path = path, .target = target, .purpose = CONFIG_FOR_CHECK};
    if (!unit_analyse(&unit, &source))
        return false;
    report_add(report, &unit.config.diags);
    return true;
}

static enum exit_status run(const struct invocation *invocation)
{
    const char *format = command_value(invocation, FORMAT);
    AUTO(report_release)
    struct report report = {
        .format = report_format_named(format ? format : "text"),
        .color = report_wants_color(STDOUT_FILENO),
    };
    if (!report.format)
        return command_misused(invocation->command, "there is no format '%s'", format);

    bool all_read = true;
    report_begin(&report);
    for (int i = 0; i < invocation->file_count; i++)
        all_read &= check_file(&report, invocation->files[i], invocation->target);
    report_end(&report);
    command_print(buf_str(&report.out));

    bool failed = report.counts[SEVERITY_ERROR] ||
                  (command_value(invocation, STRICT) && report.counts[SEVERITY_WARNING]);
    return !all_read ? EXIT_TROUBLE : failed ? EXIT_FINDINGS : EXIT_FINE;
}

const struct command command_check = {
    .name = "check",
    .usage = "check FILE...",
    .summary = "Report what is wrong in configs",
    .options = options,
    .takes_target = true,
    .least_files = 1,
    .most_files = INT_MAX,
    .run = run,
};
