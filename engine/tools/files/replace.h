/* Exact replacements in a text, for the edit tool. */
#ifndef OCL_TOOLS_FILES_REPLACE_H
#define OCL_TOOLS_FILES_REPLACE_H

#include "stdlib/base/buf.h"
#include "stdlib/base/error.h"
#include "stdlib/base/vec.h"

enum { MAX_REPLACEMENTS = 256 };

struct replacement {
    struct str old_text;
    struct str new_text;
};

struct replacements {
    VEC_FIELDS(struct replacement);
};

/* Appends the changed content. Each old text must occur once in the original, whatever its line
 * endings, and none may overlap another. All other bytes stay as they are. */
MUST_USE bool replace_all(struct str content, const struct replacements *replacements,
                          struct buf *out, struct error *error);

#endif
