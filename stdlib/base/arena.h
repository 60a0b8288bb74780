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

/* Under AddressSanitizer each allocation gets a block of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__) || defined(OCL_SANITIZED)
enum { ARENA_FIRST_BLOCK = 0, ARENA_LARGEST_BLOCK = 0, ARENA_ALIGNMENT = 1 };
#else
enum { ARENA_FIRST_BLOCK = 1000, ARENA_LARGEST_BLOCK = 256000, ARENA_ALIGNMENT = 8 };
#endif

/* For arena_reserve(), when the current block is too small. */
NEVER_NULL void *arena_grow(struct arena *arena, size_t size);

/* Not zeroed. Aligned for pointers, 64-bit integers and doubles. */
NEVER_NULL static inline void *arena_reserve(struct arena *arena, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2)
        out_of_memory();
    total = (size_max(total, 1) + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    if (total > arena->left)
        return arena_grow(arena, total);
    char *bytes = arena->next;
    arena->next += total;
    arena->left -= total;
    return bytes;
}

/* Likewise, but zeroed. */
NEVER_NULL static inline void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_reserve(arena, count, size), 0, count * size);
}
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* These return NUL-terminated text. */
struct str arena_copy(struct arena *arena, struct str text);
struct str arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
struct str arena_vprintf(struct arena *arena, const char *format, va_list args) VPRINTF_LIKE(2);
struct str arena_concat(struct arena *arena, const struct str *parts, size_t count);
/* Of any number of struct str, and several times quicker than arena_printf(). */
#define ARENA_CONCAT(arena, ...)                                                                   \
    arena_concat(arena, (const struct str[]){__VA_ARGS__},                                         \
                 COUNT_OF(((const struct str[]){__VA_ARGS__})))

/* Frees everything and leaves the arena ready for use. */
void arena_release(struct arena *arena);

#endif
