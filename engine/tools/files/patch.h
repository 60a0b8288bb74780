/* The patch format of apply_patch: files between "*** Begin Patch" and "*** End Patch", whose hunks
 * are placed by their lines and not by numbers. */
#ifndef OCL_TOOLS_FILES_PATCH_H
#define OCL_TOOLS_FILES_PATCH_H

#include "stdlib/base/buf.h"
#include "stdlib/base/error.h"
#include "stdlib/base/vec.h"

enum { PATCH_MAX_HUNKS = 256 }; /* each file counts as one more */

enum patch_action { PATCH_ADD, PATCH_UPDATE, PATCH_DELETE };

struct hunk {
    struct str anchor; /* a line that comes somewhere before it, or empty */
    struct strs lines; /* each starts with ' ', '-' or '+' */
    bool at_end;
};

struct file_patch {
    enum patch_action action;
    struct str path;
    struct str new_path; /* empty unless it moves */
    VEC(struct hunk) hunks;
};

struct patch {
    VEC_FIELDS(struct file_patch);
};

/* The result borrows from text. */
MUST_USE bool patch_parse(struct str text, struct arena *arena, struct patch *patch,
                          struct error *error);

/* Appends the changed content. The hunks come in order, and each must fit in one place only. White
 * space at the ends of lines, and then the shapes of quotes and dashes, count only if they must. */
MUST_USE bool patch_apply(const struct file_patch *file, struct str content, struct buf *out,
                          struct error *error);

#endif
