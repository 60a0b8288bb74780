#include "compiler/commands/analysis.h"

bool analysis_usage(const struct invocation *invocation, unsigned format_option,
                    const char *const *names, size_t *format)
{
    const char *name = command_value(invocation, format_option);
    int found = name ? record_enum_value(names, str_from(name)) : 0;
    int from_stdin = 0;
    for (int i = 0; i < invocation->file_count; i++)
        from_stdin += strcmp(invocation->files[i], "-") == 0;
    if (found < 0)
        command_misused(invocation->command, "there is no format '%s'", name);
    else if (from_stdin > 1)
        command_misused(invocation->command, "only one of the files can be '-'");
    *format = (size_t)found;
    return found >= 0 && from_stdin <= 1;
}

enum exit_status analysis_open_config(const struct invocation *invocation, unsigned format_option,
                                      const char *const *names, size_t *format, struct unit *unit)
{
    if (!analysis_usage(invocation, format_option, names, format))
        return EXIT_TROUBLE;
    enum exit_status status = unit_open(unit, invocation);
    if (status == EXIT_FINE && !unit->program)
        return command_fail("%s is an artifact, and this command takes a config",
                            invocation->files[0]);
    return status;
}
