#include "compiler/commands/command.h"

#include "compiler/diagnostics/report.h"
#include "compiler/fix/fix.h"
#include "compiler/lower/program.h"
#include "stdlib/base/file.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPTION_WRITE };

static const struct command_option options[] = {
    [OPTION_WRITE] = {"write", NULL, "change the files, instead of printing a patch", 'w'},
    {0},
};

/* The notes say what moved and what was dropped, so none may be left out for being one too many. */
static void report_changes(struct config *config)
{
    struct report_format unlimited = report_format_text;
    unlimited.limit = UINT32_MAX;
    VEC_EACH (diag, &config->diags.records) {
        if ((*diag)->severity != SEVERITY_NOTE)
            diag_suppress(&config->diags, *diag);
    }
    AUTO(report_release) struct report report = {.format = &unlimited};
    report.color = report_wants_color(STDERR_FILENO);
    report_add(&report, &config->diags);
    fwrite(buf_str(&report.out).ptr, 1, report.out.len, stderr);
}

static void print_patch(struct fix *fix, struct config *config)
{
    AUTO(buf_release) struct buf patch = {0};
    enum patch_fit fit = fix_patch(fix, config, &patch);
    command_print(buf_str(&patch));
    if (fit == PATCH_LACKS_CONTEXT)
        fputs("occ: the patch has no context, to keep a secret out of it; "
              "git apply needs --unidiff-zero\n",
              stderr);
    if (fit == PATCH_MASKED)
        fputs("occ: a secret in the patch is masked, so it does not apply; use --write\n", stderr);
}

static bool stage(struct staged_file *staged, const struct fixed_file *file, struct error *error)
{
    const char *path = file->before->path.ptr;
    struct stat status;
    if (stat(path, &status) != 0)
        return error_errno(error, "cannot write %s", path);
    if (!file_stage(staged, path, buf_str(&file->after), status.st_mode & ALLPERMS, error))
        return false;
    /* Run as root, this must not take a service's config away from it. */
    return chown(staged->temporary.data, status.st_uid, status.st_gid) == 0 ||
           error_errno(error, "cannot keep the owner of %s", path);
}

/* Every file is ready before any is replaced. */
static bool write_files(struct fix *fix, struct error *error)
{
    struct staged_file *staged = ARENA_ARRAY(&fix->arena, struct staged_file, fix->files.count);
    bool ok = true;
    for (uint32_t i = 0; ok && i < fix->files.count; i++)
        ok = stage(&staged[i], fix->files.items[i], error);
    for (uint32_t i = 0; i < fix->files.count; i++) {
        ok = ok && file_commit(&staged[i], error);
        file_unstage(&staged[i]);
    }
    return ok;
}

static enum exit_status report_leftovers(struct config *config)
{
    program_lower(config);
    if (!diags_failed(&config->diags))
        return EXIT_FINE;
    fputs("occ: these errors are left to mend by hand\n", stderr);
    report_to_stderr(&config->diags, SEVERITY_ERROR);
    return EXIT_FINDINGS;
}

static enum exit_status run(const struct invocation *invocation)
{
    bool writes = command_value(invocation, OPTION_WRITE) != NULL;
    struct config_options load = {
        .path = invocation->files[0], .target = invocation->target, .purpose = CONFIG_FOR_FIX};
    if (writes && strcmp(load.path, "-") == 0)
        return command_misused(invocation->command, "--write needs a file, not standard input");

    AUTO(config_release) struct config config = {0};
    struct error error;
    if (!config_load(&config, &load, &error))
        return command_fail("%s", error.message);
    if (!config.root) {
        report_to_stderr(&config.diags, SEVERITY_ERROR);
        return EXIT_FINDINGS;
    }
    AUTO(fix_release) struct fix fix = {0};
    if (!fix_plan(&fix, &config, &load, &error)) {
        command_fail("nothing was changed: %s", error.message);
        return EXIT_FINDINGS;
    }
    if (!fix.files.count)
        return report_leftovers(&config);
    report_changes(&config);
    if (!writes)
        print_patch(&fix, &config);
    else if (!write_files(&fix, &error))
        return command_fail("%s", error.message);
    return report_leftovers(&fix.result);
}

const struct command command_fix = {
    .name = "fix",
    .usage = "fix FILE [--write]",
    .summary = "Mend retired keys and a roster without an owner, keeping comments and layout",
    .options = options,
    .takes_target = true,
    .least_files = 1,
    .most_files = 1,
    .run = run,
};
