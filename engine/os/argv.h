/* Lists in the form that exec takes. */
#ifndef OCL_OS_ARGV_H
#define OCL_OS_ARGV_H

#include "stdlib/base/vec.h"

/* Ends with NULL. Borrows the texts, which must be NUL-terminated. */
char **argv_make(struct arena *arena, const struct strs *texts);

#endif
