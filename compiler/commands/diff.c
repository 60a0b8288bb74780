/* occ diff OLD NEW */
#include "compiler/diff/diff.h"
#include "compiler/commands/pipeline.h"

enum { FORMAT };

static const struct command_option options[] = {
    [FORMAT] = {"format", "NAME", "of the report: text json markdown", 0},
    {0},
};

static const char *const format_names[] = {"text", "json", "markdown", NULL};
static diff_writer *const writers[] = {diff_write_text, diff_write_json, diff_write_markdown};

/* Only the artifact is kept, so that two syntax trees are never in memory at once. */
static enum exit_status open_side(struct unit *unit, const struct invocation *invocation,
                                  enum side side)
{
    struct invocation one = *invocation;
    one.files += side;
    enum exit_status status = unit_open(unit, &one);
    unit->program = NULL;
    config_release(&unit->config);
    return status;
}

static enum exit_status run(const struct invocation *invocation)
{
    size_t format = 0;
    if (!command_choose_format(invocation, FORMAT, format_names, &format))
        return EXIT_TROUBLE;
    AUTO(unit_release) struct unit before = {0};
    AUTO(unit_release) struct unit after = {0};
    enum exit_status status = open_side(&before, invocation, BEFORE);
    if (status == EXIT_FINE)
        status = open_side(&after, invocation, AFTER);
    if (status != EXIT_FINE)
        return status;

    AUTO(diff_release) struct diff diff = {0};
    diff_compare(&diff, before.artifact, after.artifact);
    AUTO(buf_release) struct buf out = {0};
    writers[format](&out, &diff);
    command_print(buf_str(&out));
    return diff.routes.count || diff.agents.count || diff.incomplete ? EXIT_FINDINGS : EXIT_FINE;
}

const struct command command_diff = {
    .name = "diff",
    .usage = "diff OLD NEW",
    .summary = "Say which conversations move, and who gains or loses access",
    .options = options,
    .takes_target = true,
    .least_files = 2,
    .most_files = 2,
    .run = run,
};
