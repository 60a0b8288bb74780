/* Loads a config: parses it, expands $include, substitutes ${VAR}, migrates retired keys and checks
 * the result against the schema and the target's rules. */
#ifndef OCL_LOAD_LOAD_H
#define OCL_LOAD_LOAD_H

#include "compiler/config/config.h"

struct config_options {
    const char *path;   /* "-" for standard input */
    enum target target; /* from the command line, which beats the comment */
    enum config_purpose purpose;
    const struct map *texts; /* optional: a struct buf to read in place of the file at each path */
};

/* False only if the file cannot be read. What is wrong inside it goes to config->diags. */
MUST_USE bool config_load(struct config *config, const struct config_options *options,
                          struct error *error);
/* Reads the one file as JSON5 of any shape, and no more. The root is NULL after an error. */
MUST_USE bool config_parse(struct config *config, const char *path, struct error *error);

#endif
