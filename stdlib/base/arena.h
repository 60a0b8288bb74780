/* Memory that is released all at once. The zero value is an empty arena. */
#ifndef OCL_BASE_ARENA_H
#define OCL_BASE_ARENA_H

#include "stdlib/base/alloc.h"
#include "stdlib/base/macros.h"
#include "stdlib/base/str.h"

#include <stdarg.h>

struct arena {
    struct arena_block *blocks;
    char *next; /* the unused part of the current block */
    size_t left;
    size_t block_size;
};

/* Zeroed, and aligned for pointers, 64-bit integers and doubles. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* These return NUL-terminated text. */
struct str arena_copy(struct arena *arena, struct str text);
struct str arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
struct str arena_vprintf(struct arena *arena, const char *format, va_list args) VPRINTF_LIKE(2);

/* Frees everything and leaves the arena ready for use. */
void arena_release(struct arena *arena);

#endif
