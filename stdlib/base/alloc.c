#include "stdlib/base/alloc.h"

#include "stdlib/base/macros.h"

#include <stdio.h>
#include <stdlib.h>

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
