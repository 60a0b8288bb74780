/* What the commands diff, test and graph have in common. */
#ifndef OCL_COMMANDS_ANALYSIS_H
#define OCL_COMMANDS_ANALYSIS_H

#include "compiler/commands/pipeline.h"

/* Finds the value of --format among names that end in NULL, of which the first is the default, and
 * checks that standard input is read at most once. False after saying what is wrong. */
MUST_USE bool analysis_usage(const struct invocation *invocation, unsigned format_option,
                             const char *const *names, size_t *format);

/* That, and then unit_open(); but an artifact is refused, so the unit also has a program. */
enum exit_status analysis_open_config(const struct invocation *invocation, unsigned format_option,
                                      const char *const *names, size_t *format, struct unit *unit);

#endif
