/* A hash table from strings to pointers. The zero value is empty. Keys are borrowed, so each must
 * outlive its entry. The seed is random, so no output may depend on the order of iteration. */
#ifndef OCL_BASE_MAP_H
#define OCL_BASE_MAP_H

#include "stdlib/base/str.h"

struct map {
    struct map_slot *slots;
    size_t capacity; /* a power of two, or 0 */
    size_t count;
    uint64_t seed;
};

/* A number as a key, which borrows it. */
static inline struct str map_number_key(const uint64_t *number)
{
    return (struct str){(const char *)number, sizeof *number};
}

/* NULL if the key is absent. */
void *map_get(const struct map *map, struct str key);

/* Adds or replaces. The value must not be NULL. */
void map_put(struct map *map, struct str key, void *value);
void map_remove(struct map *map, struct str key);

/* Starting from *cursor = 0, returns each value once and then NULL. The map must not change. */
void *map_next(const struct map *map, size_t *cursor);

void map_release(struct map *map);

#endif
