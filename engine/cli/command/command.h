/* The operator's subcommands. A new one is a function and one row in commands.def. */
#ifndef OCL_CLI_COMMAND_COMMAND_H
#define OCL_CLI_COMMAND_COMMAND_H

#include "engine/gateway/runtime/options.h"
#include "stdlib/base/error.h"

#include <stdio.h>

struct command {
    const char *words;
    const char *operands;
    const char *summary;
    /* The command's own words have been taken off options->operands. Returns an exit status. */
    int (*run)(const struct command *command, const struct options *options);
};

/* Prints the error, and returns the exit status for it. */
int command_fail(const struct error *error);

/* Prints an object of lists of flat rows, and of sentences. Returns an exit status. */
int command_print(const struct options *options, struct str json);

int command_remote(const struct command *command, const struct options *options);
int command_chat(const struct command *command, const struct options *options);
int command_doctor(const struct command *command, const struct options *options);
int command_sessions_list(const struct command *command, const struct options *options);
int command_sessions_show(const struct command *command, const struct options *options);
int command_sessions_export(const struct command *command, const struct options *options);
int command_sessions_import(const struct command *command, const struct options *options);
int command_sessions_delete(const struct command *command, const struct options *options);
int command_sessions_move(const struct command *command, const struct options *options);
int command_sessions_accept(const struct command *command, const struct options *options);
int command_forget(const struct command *command, const struct options *options);
int command_backup(const struct command *command, const struct options *options);
int command_cluster_import(const struct command *command, const struct options *options);

#endif
