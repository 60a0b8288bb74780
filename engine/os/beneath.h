/* Opening files in a folder that a model can write to. */
#ifndef OCL_OS_BENEATH_H
#define OCL_OS_BENEATH_H

#include <sys/types.h>

/* Like openat(), but fails with EXDEV if "..", an absolute path or a symbolic link leads out of the
 * folder. It never waits on a FIFO. */
int open_beneath(int folder, const char *path, int flags, mode_t mode);

#endif
