/* Open addressing with linear probing, at most half full. Removal shifts entries back, so a map
 * that lives for months collects no tombstones. */
#include "stdlib/base/map.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/random.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

struct map_slot {
    struct str key;
    void *value; /* NULL marks a free slot */
    uint64_t hash;
};

static struct map_slot *find(const struct map *map, struct str key, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->value || (slot->hash == hash && str_eq(slot->key, key)))
            return slot;
    }
}

/* One secret seed a process keeps keys that others choose from colliding on purpose. */
static uint64_t process_seed(void)
{
    static uint64_t seed;
    if (!seed)
        random_bytes(&seed, sizeof seed);
    return seed;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    map->seed = process_seed();
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value)
            *find(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
    free(old.slots);
}

void *map_get(const struct map *map, struct str key)
{
    return map->count ? find(map, key, hash_str(key, map->seed))->value : NULL;
}

void map_put(struct map *map, struct str key, void *value)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    uint64_t hash = hash_str(key, map->seed);
    struct map_slot *slot = find(map, key, hash);
    map->count += !slot->value;
    *slot = (struct map_slot){key, value, hash};
}

void map_remove(struct map *map, struct str key)
{
    struct map_slot *slot = map->count ? find(map, key, hash_str(key, map->seed)) : NULL;
    if (!slot || !slot->value)
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        size_t displacement = (i - map->slots[i].hash) & mask;
        if (displacement >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole] = (struct map_slot){0};
    map->count--;
}

void *map_next(const struct map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void map_release(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
