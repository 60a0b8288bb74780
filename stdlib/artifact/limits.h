/* The limits of limits.def, as the compiler resolved them. */
#ifndef OCL_ARTIFACT_LIMITS_H
#define OCL_ARTIFACT_LIMITS_H

#include "stdlib/base/record.h"

struct limits {
#define LIMIT(name, ...) uint32_t name;
#include "stdlib/artifact/limits.def"
#undef LIMIT
};

extern const struct record limits_record;

#endif
