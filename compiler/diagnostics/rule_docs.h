/* Every id that a diagnostic can have, with its page. The pages are the sections of doc/rules.md
 * and doc/config-rules.md, so the manual and "occ explain" cannot differ. */
#ifndef OCL_DIAGNOSTICS_RULE_DOCS_H
#define OCL_DIAGNOSTICS_RULE_DOCS_H

#include "stdlib/base/vec.h"

/* All three are NUL-terminated. */
struct rule_doc {
    struct str id;
    struct str summary; /* one line */
    struct str page;    /* Markdown that starts with the summary */
};

struct rule_docs {
    VEC_FIELDS(struct rule_doc);
};

/* In the order of the manual. */
struct rule_docs rule_docs_read(struct arena *arena);

/* NULL if there is none. */
const struct rule_doc *rule_docs_find(const struct rule_docs *docs, struct str id);

/* The id that a misspelt one most likely stands for, or empty. */
struct str rule_docs_nearest(const struct rule_docs *docs, struct str id);

#endif
