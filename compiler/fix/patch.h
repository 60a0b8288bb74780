/* Unified diffs. */
#ifndef OCL_FIX_PATCH_H
#define OCL_FIX_PATCH_H

#include "stdlib/base/buf.h"

/* Appends the diff of one file, with so many lines of context; nothing if the texts are equal. */
void patch_add(struct buf *out, struct str path, struct str before, struct str after,
               unsigned context);

#endif
