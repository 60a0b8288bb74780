/* Variables from a .env file: NAME=value lines, with an optional "export", quotes and comments. */
#ifndef OCL_BASE_DOTENV_H
#define OCL_BASE_DOTENV_H

#include "stdlib/base/arena.h"
#include "stdlib/base/error.h"
#include "stdlib/base/map.h"

/* Adds the file's variables to a map of names to NUL-terminated values (char *), both kept in the
 * arena. A later line replaces an earlier one. A missing file adds nothing. */
MUST_USE bool dotenv_load(const char *path, struct arena *arena, struct map *variables,
                          struct error *error);

#endif
