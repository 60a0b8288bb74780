/* The folders that a manifest's paths are relative to. */
#ifndef OCL_OS_ROOTS_H
#define OCL_OS_ROOTS_H

#include "stdlib/base/record.h"

/* All absolute. */
struct roots {
    struct str home;
    struct str artifact;
    struct str state;
};

extern const struct record roots_record;

/* An absolute path, NUL-terminated. */
struct str roots_resolve(const struct roots *roots, struct arena *arena, struct str path);

#endif
