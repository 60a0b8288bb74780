/* XXH3 over a string. */
#ifndef OCL_BASE_HASH_H
#define OCL_BASE_HASH_H

#include "stdlib/base/str.h"

uint64_t hash_str(struct str bytes, uint64_t seed);

#endif
