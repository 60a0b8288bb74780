/* Finds the nodes at a set of paths.
 *
 * Paths are separated by spaces, and the steps of a path by dots. A step is a key, several keys as
 * a|b, every member or item as *, every member but some as !a|b, an @alias of aliases.def, or
 * RUNNABLE_CHANNELS. A lone dot is the starting node itself. */
#ifndef OCL_CONFIG_PATHS_H
#define OCL_CONFIG_PATHS_H

#include "grammar/ast.h"

struct nodes {
    VEC_FIELDS(struct ast *);
};

/* The result is allocated in the arena, and the tree may change while it is in use. */
struct nodes paths_find(struct arena *arena, struct ast *start, const char *paths);
struct nodes paths_find_from(struct arena *arena, const struct nodes *starts, const char *paths);

/* Whether a word is one of a|b|c. */
bool paths_lists(struct str words, struct str word);

#endif
