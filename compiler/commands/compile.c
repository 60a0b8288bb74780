/* occ FILE -o OUT */
#include "compiler/commands/pipeline.h"
#include "compiler/emit/emit.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OUTPUT, STRICT };

static const struct command_option options[] = {
    [OUTPUT] = {"output", "FILE", "where to write the artifact", 'o'},
    [STRICT] = {"strict", NULL, "write nothing if there are warnings", 0},
    {0},
};

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool is_source(const struct config *config, const char *path)
{
    VEC_EACH (source, &config->sources.files) {
        if (is_same_file((*source)->path.ptr, path))
            return true;
    }
    return false;
}

static void warn_of_other_folder(struct unit *unit, const char *output)
{
    struct config *config = &unit->config;
    struct str folder = arena_copy(&config->arena, path_folder(str_from(output)));
    if (!unit->program || !unit->program->relative_path ||
        is_same_file(folder.ptr, config->folder.ptr))
        return;
    struct diag *diag =
        diag_at(&config->diags, SEVERITY_WARNING, "output-folder", unit->program->relative_path,
                "the engine will look for this and every other relative path in the artifact's "
                "folder, %s, and not beside the config",
                diag_quote_str(&config->diags, folder));
    diag_hint(&config->diags, diag,
              "put the artifact beside the config, or make the path absolute");
}

static mode_t usual_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Both files are ready before either is replaced, so a full disk leaves the old pair. */
static bool write_outputs(const struct unit *unit, const char *path, const char *secrets_path,
                          struct error *error)
{
    AUTO(buf_release) struct buf secrets = {0};
    AUTO(file_unstage) struct staged_file staged_artifact = {0};
    AUTO(file_unstage) struct staged_file staged_secrets = {0};
    emit_secrets(unit->program, buf_str(&unit->bytes), &secrets);
    if (!file_stage(&staged_artifact, path, buf_str(&unit->bytes), usual_file_mode(), error))
        return false;
    if (secrets.len)
        return file_stage(&staged_secrets, secrets_path, buf_str(&secrets), 0600, error) &&
               file_commit(&staged_secrets, error) && file_commit(&staged_artifact, error);
    if (!file_commit(&staged_artifact, error))
        return false;
    return unlink(secrets_path) == 0 || errno == ENOENT ||
           error_errno(error, "cannot remove the stale %s", secrets_path);
}

static enum exit_status run(const struct invocation *invocation)
{
    const char *output = command_value(invocation, OUTPUT);
    if (!output || !*output || strcmp(output, "-") == 0)
        return command_misused(invocation->command, "name the artifact's file with -o");
    if (invocation->target == TARGET_OPENCLAW)
        return command_misused(invocation->command, "an artifact is always for the engine");

    AUTO(unit_release) struct unit unit = {0};
    struct config_options source = {
        .path = invocation->files[0],
        .target = TARGET_ENGINE,
        .purpose = CONFIG_FOR_COMPILE,
    };
    if (!unit_analyse(&unit, &source))
        return EXIT_TROUBLE;
    const char *secrets = arena_printf(&unit.config.arena, "%s" SECRETS_SUFFIX, output).ptr;
    if (is_source(&unit.config, output) || is_source(&unit.config, secrets))
        return command_fail("writing %s would replace the config itself", output);

    warn_of_other_folder(&unit, output);
    if (unit_emit(&unit, SEVERITY_WARNING) != EXIT_FINE ||
        (command_value(invocation, STRICT) && unit.config.diags.counts[SEVERITY_WARNING]))
        return EXIT_FINDINGS;
    struct error error;
    return write_outputs(&unit, output, secrets, &error) ? EXIT_FINE
                                                         : command_fail("%s", error.message);
}

const struct command command_compile = {
    .name = "compile",
    .usage = "FILE -o OUT",
    .summary = "Compile a config for ocl-engine",
    .options = options,
    .takes_target = true,
    .least_files = 1,
    .most_files = 1,
    .run = run,
};
