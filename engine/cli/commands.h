/* The table of subcommands. */
#ifndef OCL_CLI_COMMANDS_H
#define OCL_CLI_COMMANDS_H

#include "engine/cli/command/command.h"

/* Finds the command that the operands start with, and takes its words off them. If they start with
 * none, *command is NULL. Fails if they only nearly make one. */
MUST_USE bool command_find(struct options *options, const struct command **command,
                           struct error *error);

void command_print_help(FILE *out);

#endif
