#include "stdlib/base/arena.h"

#include <stdio.h>
#include <stdlib.h>

/* Under AddressSanitizer each allocation gets a block of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__) || defined(OCL_SANITIZED)
enum { FIRST_BLOCK = 0, LARGEST_BLOCK = 0, ALIGNMENT = 1 };
#else
enum { FIRST_BLOCK = 1000, LARGEST_BLOCK = 256000, ALIGNMENT = 8 };
#endif

struct arena_block {
    struct arena_block *next;
    _Alignas(8) char bytes[];
};

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = allocated(malloc(sizeof *block + size));
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

static char *reserve(struct arena *arena, size_t wanted)
{
    size_t size = (size_max(wanted, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->left) {
        size_t block_size = size_min(size_max(arena->block_size * 2, FIRST_BLOCK), LARGEST_BLOCK);
        /* A large request stands alone, so the rest of the current block stays usable. */
        if (size > block_size / 2)
            return add_block(arena, size);
        arena->next = add_block(arena, block_size);
        arena->left = arena->block_size = block_size;
    }
    char *bytes = arena->next;
    arena->next += size;
    arena->left -= size;
    return bytes;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2)
        out_of_memory();
    return memset(reserve(arena, total), 0, total);
}

struct str arena_copy(struct arena *arena, struct str text)
{
    char *copy = reserve(arena, text.len + 1);
    memcpy(copy, str_ptr(text), text.len);
    copy[text.len] = '\0';
    return (struct str){copy, text.len};
}

struct str arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    char small[256];
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (len < 0)
        out_of_memory();
    if ((size_t)len < sizeof small)
        return arena_copy(arena, (struct str){small, (size_t)len});
    char *text = reserve(arena, (size_t)len + 1);
    vsnprintf(text, (size_t)len + 1, format, args);
    return (struct str){text, (size_t)len};
}

struct str arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void arena_release(struct arena *arena)
{
    struct arena_block *block = arena->blocks;
    /* Cleared first: an object may live in the arena that it holds. */
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}
