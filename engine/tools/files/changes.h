/* Changes to several files, worked out in memory and then made together or not at all. */
#ifndef OCL_TOOLS_FILES_CHANGES_H
#define OCL_TOOLS_FILES_CHANGES_H

#include "engine/sandbox/workspace.h"

/* Set up by filling in the first two. Paths and contents are borrowed. */
struct changes {
    const struct workspace *workspace;
    struct arena *arena;
    VEC(struct change) steps;
    size_t loaded_bytes;
};

/* Each of these sees the files as the steps before it leave them, and touches none. */
MUST_USE bool changes_read(struct changes *changes, struct str path, struct str *content,
                           struct error *error);
MUST_USE bool changes_add(struct changes *changes, struct str path, struct str content,
                          struct error *error);
/* before is what changes_read() gave. */
MUST_USE bool changes_update(struct changes *changes, struct str path, struct str before,
                             struct str after, struct error *error);
MUST_USE bool changes_move(struct changes *changes, struct str from, struct str to,
                           struct error *error);
MUST_USE bool changes_remove(struct changes *changes, struct str path, struct error *error);

/* Takes the steps. If one fails, those before it are undone, and the error says if they are not. */
MUST_USE bool changes_commit(const struct changes *changes, struct error *error);

#endif
