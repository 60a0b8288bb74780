#include "stdlib/base/arena.h"

#include <stdio.h>
#include <stdlib.h>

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

void *arena_grow(struct arena *arena, size_t size)
{
    size_t block_size =
        size_min(size_max(arena->block_size * 2, ARENA_FIRST_BLOCK), ARENA_LARGEST_BLOCK);
    /* A large request stands alone, so the rest of the current block stays usable. */
    if (size > block_size / 2)
        return add_block(arena, size);
    char *bytes = add_block(arena, block_size);
    arena->block_size = block_size;
    arena->next = bytes + size;
    arena->left = block_size - size;
    return bytes;
}

struct str arena_copy(struct arena *arena, struct str text)
{
    char *copy = arena_reserve(arena, text.len + 1, 1);
    memcpy(copy, str_ptr(text), text.len);
    copy[text.len] = '\0';
    return (struct str){copy, text.len};
}

struct str arena_concat(struct arena *arena, const struct str *parts, size_t count)
{
    size_t len = 0;
    for (size_t i = 0; i < count; i++)
        len += parts[i].len;
    char *text = arena_reserve(arena, len + 1, 1);
    char *end = text;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, str_ptr(parts[i]), parts[i].len);
    *end = '\0';
    return (struct str){text, len};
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
    char *text = arena_reserve(arena, (size_t)len + 1, 1);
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
