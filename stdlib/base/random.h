/* Unpredictable bytes from the kernel. */
#ifndef OCL_BASE_RANDOM_H
#define OCL_BASE_RANDOM_H

#include "stdlib/base/arena.h"

enum { RANDOM_MAX_BYTES = 256 };

void random_bytes(void *out, size_t count);

/* count random bytes, as twice as many hex digits. */
struct str random_hex(struct arena *arena, size_t count);

#endif
