/* What it takes to start a program: its lists, and pipes to it. */
#ifndef OCL_OS_EXEC_H
#define OCL_OS_EXEC_H

#include "stdlib/base/error.h"
#include "stdlib/base/vec.h"

/* Ends with NULL. Borrows the texts, which must be NUL-terminated. */
char **argv_make(struct arena *arena, const struct strs *texts);

enum pipe_flags {
    PIPE_WE_READ = 0,
    PIPE_WE_WRITE = 1,
    PIPE_NONBLOCKING = 2, /* our end alone, since few programs expect it of theirs */
};

/* Both ends close on exec. A failure leaves *ours and *theirs as they were. */
MUST_USE bool pipe_open(int *ours, int *theirs, unsigned flags, struct error *error);

#endif
