#include "compiler/commands/pipeline.h"

#include "compiler/diagnostics/report.h"
#include "compiler/emit/emit.h"
#include "compiler/lint/lint.h"
#include "stdlib/base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only a regular file is looked at, since opening a pipe twice would lose its text. */
static bool is_artifact(const char *path)
{
    char start[16];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    AUTO(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof start);
    return size > 0 && artifact_has_magic((struct str){start, (size_t)size});
}

bool unit_analyse(struct unit *unit, const struct config_options *options)
{
    struct error error;
    if (is_artifact(options->path)) {
        command_fail("%s is an artifact, and this command takes a config", options->path);
        return false;
    }
    if (!config_load(&unit->config, options, &error)) {
        command_fail("%s", error.message);
        return false;
    }
    if (!unit->config.root || unit->config.structure_lost)
        return true;
    unit->program = program_lower(&unit->config);
    if (options->purpose == CONFIG_FOR_CHECK || options->purpose == CONFIG_FOR_COMPILE)
        lint_run(unit->program);
    return true;
}

enum exit_status unit_emit(struct unit *unit, enum severity least)
{
    struct error error;
    struct diags *diags = &unit->config.diags;
    if (unit->program && !diags_failed(diags) &&
        !emit_artifact(unit->program, &unit->bytes, &error))
        diag_at(diags, SEVERITY_ERROR, "artifact-too-large", NULL, "%s", error.message);
    report_to_stderr(diags, least);
    return diags_failed(diags) || !unit->program ? EXIT_FINDINGS : EXIT_FINE;
}

enum exit_status unit_open(struct unit *unit, const struct invocation *invocation)
{
    struct error error;
    struct config_options options = {
        .path = invocation->files[0],
        .target = invocation->target,
        .purpose = CONFIG_FOR_REPORT,
    };
    if (is_artifact(options.path)) {
        if (options.target == TARGET_OPENCLAW)
            return command_fail("%s is an artifact, whose target is the engine", options.path);
        unit->artifact = artifact_load(options.path, &error);
    } else {
        enum exit_status status =
            unit_analyse(unit, &options) ? unit_emit(unit, SEVERITY_ERROR) : EXIT_TROUBLE;
        if (status != EXIT_FINE)
            return status;
        unit->artifact = artifact_open(buf_str(&unit->bytes), &error);
    }
    return unit->artifact ? EXIT_FINE : command_fail("%s", error.message);
}

enum exit_status unit_open_config(const struct invocation *invocation, unsigned format_option,
                                  const char *const *names, size_t *format, struct unit *unit)
{
    if (!command_choose_format(invocation, format_option, names, format))
        return EXIT_TROUBLE;
    enum exit_status status = unit_open(unit, invocation);
    if (status == EXIT_FINE && !unit->program)
        return command_fail("%s is an artifact, and this command takes a config",
                            invocation->files[0]);
    return status;
}

void unit_release(struct unit *unit)
{
    artifact_close(&unit->artifact);
    buf_release(&unit->bytes);
    config_release(&unit->config);
}
