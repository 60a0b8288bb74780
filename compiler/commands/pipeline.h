/* From a file to a program and an artifact, for the commands. */
#ifndef OCL_COMMANDS_PIPELINE_H
#define OCL_COMMANDS_PIPELINE_H

#include "compiler/commands/command.h"
#include "compiler/lower/program.h"

/* Starts as the zero value. */
struct unit {
    struct config config;
    struct program *program; /* NULL if the file is an artifact, or too broken to lower */
    struct buf bytes;
    struct artifact *artifact;
};

/* Loads and lowers a config. False, after saying why, only if the file cannot be read; what is
 * wrong inside it is in config.diags. */
MUST_USE bool unit_analyse(struct unit *unit, const struct config_options *options);

/* Prints the diagnostics from this severity up and, if none is an error, fills in bytes. */
enum exit_status unit_emit(struct unit *unit, enum severity least);

/* Gives the unit an artifact: the command's first file, or what that compiles to. */
enum exit_status unit_open(struct unit *unit, const struct invocation *invocation);

/* command_choose_format(), then unit_open(); but an artifact is refused, so there is a program. */
enum exit_status unit_open_config(const struct invocation *invocation, unsigned format_option,
                                  const char *const *names, size_t *format, struct unit *unit);

void unit_release(struct unit *unit);

#endif
