/* A command of occ is one file that defines a struct command, and one row in commands.def. Its
 * options are parsed, and its help is written, from that struct. */
#ifndef OCL_COMMANDS_COMMAND_H
#define OCL_COMMANDS_COMMAND_H

#include "compiler/load/load.h"

enum exit_status {
    EXIT_FINE,
    EXIT_FINDINGS, /* errors in the input, a difference, or a failed expectation */
    EXIT_TROUBLE,  /* bad usage, or a file that cannot be read or written */
};

struct command_option {
    const char *name;
    const char *value; /* what help calls it; NULL for a flag */
    const char *help;
    char letter;
};

enum { COMMAND_OPTIONS_MAX = 24 };

struct invocation {
    const struct command *command;
    /* In the order of the command's options: every value given, each NUL-terminated. */
    struct strs values[COMMAND_OPTIONS_MAX];
    enum target target;
    char **files;
    int file_count;
};

struct command {
    const char *name;
    const char *usage;
    const char *summary;
    const struct command_option *options; /* ends in one with no name; may be NULL */
    bool takes_target;
    int least_files;
    int most_files;
    enum exit_status (*run)(const struct invocation *invocation);
};

#define COMMAND(name) extern const struct command command_##name;
#include "compiler/commands/commands.def"
#undef COMMAND

/* The last value of an option, which is "" for a flag; NULL if it was not given. */
const char *command_value(const struct invocation *invocation, unsigned option);

/* Both print to standard error and return EXIT_TROUBLE. */
enum exit_status command_fail(const char *format, ...) PRINTF_LIKE(1);
enum exit_status command_misused(const struct command *command, const char *format, ...)
    PRINTF_LIKE(2);

/* Writes to standard output, whose errors main() reports. */
void command_print(struct str text);

/* Finds the value of --format among names that end in NULL, of which the first is the default, and
 * checks that standard input is read at most once. False after saying what is wrong. */
MUST_USE bool command_choose_format(const struct invocation *invocation, unsigned format_option,
                                    const char *const *names, size_t *format);

#endif
