/* ${VAR} in a config's strings. Every string is substituted first, since that is what the schema
 * judges; the schema check then finds the secret places, which get their text back. */
#ifndef OCL_LOAD_VARIABLES_H
#define OCL_LOAD_VARIABLES_H

#include "compiler/config/config.h"

/* Also fills in config->variables. */
void variables_substitute(struct config *config, struct ast *root);

/* Restores the strings in secret places, and notes the other variables that are not set. */
void variables_settle(struct config *config, struct ast *root);

#endif
