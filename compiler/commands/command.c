#include "compiler/commands/command.h"

#include "stdlib/base/record.h"
#include "stdlib/base/unicode.h"

#include <stdio.h>

const char *command_value(const struct invocation *invocation, unsigned option)
{
    const struct strs *values = &invocation->values[option];
    return values->count ? values->items[values->count - 1].ptr : NULL;
}

VPRINTF_LIKE(1) static void complain(const char *format, va_list args)
{
    AUTO(buf_release) struct buf message = {0};
    AUTO(buf_release) struct buf printable = {0};
    buf_vprintf(&message, format, args);
    utf8_add_printable(&printable, buf_str(&message));
    fprintf(stderr, "occ: %s\n", buf_str(&printable).ptr);
}

enum exit_status command_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    return EXIT_TROUBLE;
}

enum exit_status command_misused(const struct command *command, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    fprintf(stderr, "usage: occ %s\nSee 'occ --help'.\n", command->usage);
    return EXIT_TROUBLE;
}

void command_print(struct str text)
{
    fwrite(str_ptr(text), 1, text.len, stdout);
}

bool command_choose_format(const struct invocation *invocation, unsigned format_option,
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
