#include "stdlib/base/hash.h"

/* Compiled in: one shared library fewer to load at each start. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_str(struct str bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(str_ptr(bytes), bytes.len, seed);
}
