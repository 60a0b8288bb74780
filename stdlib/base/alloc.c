#include "stdlib/base/alloc.h"

#include "stdlib/base/macros.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

void out_of_memory(void)
{
    fputs("fatal: out of memory\n", stderr);
    abort();
}

void *allocated(void *pointer)
{
    if (!pointer)
        out_of_memory();
    return pointer;
}

void *xcalloc(size_t count, size_t size)
{
    return allocated(calloc(size_max(count, 1), size_max(size, 1)));
}

void *xreallocarray(void *pointer, size_t count, size_t size)
{
    return allocated(reallocarray(pointer, size_max(count, 1), size_max(size, 1)));
}

void prefer_huge_pages(void *start, size_t size)
{
    size_t unaligned = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (size >= unaligned + HUGE_PAGE_BYTES)
        madvise((char *)start + unaligned, size - unaligned, MADV_HUGEPAGE);
}

void heap_expect(size_t size)
{
    enum { DEFAULT_MMAP_MAX = 65536 };
    if (size < 2 * (size_t)HUGE_PAGE_BYTES)
        return;
    /* One request grows the heap itself, and the advice outlasts it. */
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_MMAP_MAX, 0);
    void *room = malloc(size);
    mallopt(M_MMAP_MAX, DEFAULT_MMAP_MAX);
    if (room)
        prefer_huge_pages(room, size);
    free(room);
}
