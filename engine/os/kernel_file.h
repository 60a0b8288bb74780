/* The small text files of /proc and /sys. */
#ifndef OCL_OS_KERNEL_FILE_H
#define OCL_OS_KERNEL_FILE_H

#include "stdlib/base/arena.h"

/* The format gives the path. Empty if it cannot be read, as when its process has ended. */
struct str kernel_file_read(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* The format gives the content. */
bool kernel_file_write(const char *folder, const char *name, const char *format, ...)
    PRINTF_LIKE(3);

/* The number after the label that starts a line, or 0. */
uint64_t kernel_field(struct str text, const char *label);

#endif
