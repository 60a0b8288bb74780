/* occ test FILE EXPECTATIONS */
#include "compiler/commands/pipeline.h"
#include "compiler/diagnostics/report.h"
#include "compiler/expect/expect.h"

enum { FORMAT };

static const struct command_option options[] = {
    [FORMAT] = {"format", "NAME", "of the report: tap junit", 0},
    {0},
};

static const char *const format_names[] = {"tap", "junit", NULL};
static expect_writer *const writers[] = {expect_write_tap, expect_write_junit};

static enum exit_status read_expectations(struct expectations *expectations, const char *path)
{
    struct error error;
    struct config *file = &expectations->file;
    if (!config_parse(file, path, &error))
        return command_fail("%s", error.message);
    if (file->root)
        expectations_read(expectations);
    report_to_stderr(&file->diags, SEVERITY_WARNING);
    /* The one warning is for a key that stands twice, and so hides an assertion. */
    return file->root && !file->diags.records.count ? EXIT_FINE : EXIT_FINDINGS;
}

static enum exit_status run(const struct invocation *invocation)
{
    size_t format = 0;
    AUTO(unit_release) struct unit unit = {0};
    enum exit_status status = unit_open_config(invocation, FORMAT, format_names, &format, &unit);
    if (status != EXIT_FINE)
        return status;
    AUTO(expectations_release)
    struct expectations expectations = {.program = unit.program, .artifact = unit.artifact};
    status = read_expectations(&expectations, invocation->files[1]);
    if (status != EXIT_FINE)
        return status;

    expectations_judge(&expectations);
    AUTO(buf_release) struct buf out = {0};
    writers[format](&out, &expectations);
    command_print(buf_str(&out));
    return expectations.failed ? EXIT_FINDINGS : EXIT_FINE;
}

const struct command command_test = {
    .name = "test",
    .usage = "test FILE EXPECTATIONS",
    .summary = "Check assertions about routing and access",
    .options = options,
    .takes_target = true,
    .least_files = 2,
    .most_files = 2,
    .run = run,
};
