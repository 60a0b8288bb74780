/* A growing array in an arena. The zero value is empty. Growth moves the items. */
#ifndef OCL_BASE_VEC_H
#define OCL_BASE_VEC_H

#include "stdlib/base/arena.h"

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): types and declarators */
#define VEC_FIELDS(type)                                                                           \
    type *items;                                                                                   \
    uint32_t count;                                                                                \
    uint32_t capacity

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        VEC_FIELDS(type);                                                                          \
    }

/* Appends a zeroed item and yields its address. Evaluates vec more than once. */
#define VEC_PUSH(arena, vec)                                                                       \
    ((vec)->items =                                                                                \
         vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items),      \
     &(vec)->items[(vec)->count++])

/* Makes room for this many more items at once, which saves the copies that doubling leaves. */
#define VEC_RESERVE(arena, vec, more)                                                              \
    ((vec)->items = vec_move(arena, (vec)->items, (vec)->count, (size_t)(vec)->count + (more),     \
                             &(vec)->capacity, sizeof *(vec)->items))

/* Declares item as a pointer to each item in turn. Evaluates vec more than once. */
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec)->items) *item = (vec)->items;                                           \
         item && item < (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

/* For the macros: a copy of the items, with room for as many as are wanted. */
NEVER_NULL void *vec_move(struct arena *arena, const void *items, uint32_t count, size_t wanted,
                          uint32_t *capacity, size_t item_size);

/* For VEC_PUSH: makes room for one more item, zeroes it, and returns the array. */
NEVER_NULL static inline void *vec_grow(struct arena *arena, void *items, uint32_t count,
                                        uint32_t *capacity, size_t item_size)
{
    if (count >= *capacity)
        items = vec_move(arena, items, count, count ? 2 * (size_t)count : 2, capacity, item_size);
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}

struct strs {
    VEC_FIELDS(struct str);
};

/* Appends text itself, not a copy. */
void strs_push(struct arena *arena, struct strs *list, struct str text);
bool strs_contain(const struct strs *list, struct str text);
struct str strs_join(struct arena *arena, const struct strs *list, struct str separator);

#endif
