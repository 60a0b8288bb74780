/* Every id that a diagnostic can have, with its page. The pages are the sections of doc/rules.md
 * and doc/config-rules.md, so the manual and "occ explain" cannot differ. */
#ifndef OCL_LINT_CATALOG_H
#define OCL_LINT_CATALOG_H

#include "stdlib/base/vec.h"

/* All three are NUL-terminated. */
struct catalog_entry {
    struct str id;
    struct str summary; /* one line */
    struct str page;    /* Markdown that starts with the summary */
};

struct catalog {
    VEC_FIELDS(struct catalog_entry);
};

/* In the order of the manual. */
struct catalog catalog_read(struct arena *arena);

/* NULL if there is none. */
const struct catalog_entry *catalog_find(const struct catalog *catalog, struct str id);

/* The id that a misspelt one most likely stands for, or empty. */
struct str catalog_nearest(const struct catalog *catalog, struct str id);

#endif
