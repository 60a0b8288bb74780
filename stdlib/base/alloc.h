/* Heap allocation that does not fail. Every input is capped before it is held, so running out of
 * memory is a fault of the machine: the process says so and aborts. */
#ifndef OCL_BASE_ALLOC_H
#define OCL_BASE_ALLOC_H

#include <stddef.h>

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

_Noreturn void out_of_memory(void);

/* Passes on the result of a library's allocator, or aborts if it is NULL. */
NEVER_NULL void *allocated(void *pointer);

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *pointer, size_t count, size_t size);

/* Asks the kernel for huge pages in a range that is not touched yet. In a virtual machine, faults
 * and TLB misses on small pages are a large part of the work on megabytes of data. */
enum { HUGE_PAGE_BYTES = 2 << 20 };
void prefer_huge_pages(void *start, size_t size);

/* Does so for about the next size bytes of the heap, which then never shrinks. For a program that
 * soon ends. */
void heap_expect(size_t size);

/* One zeroed object, to be released with free(). */
#define NEW(type) ((type *)xcalloc(1, sizeof(type)))

#endif
