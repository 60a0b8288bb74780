/* A pipe between this process and one that it starts. */
#ifndef OCL_OS_PIPE_H
#define OCL_OS_PIPE_H

#include "stdlib/base/error.h"

enum pipe_flags {
    PIPE_WE_READ = 0,
    PIPE_WE_WRITE = 1,
    PIPE_NONBLOCKING = 2, /* our end alone, since few programs expect it of theirs */
};

/* Both ends close on exec. A failure leaves *ours and *theirs as they were. */
MUST_USE bool pipe_open(int *ours, int *theirs, unsigned flags, struct error *error);

#endif
