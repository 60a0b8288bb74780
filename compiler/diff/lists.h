/* The lists that an artifact keeps as scopes of its index, read back. */
#ifndef OCL_DIFF_LISTS_H
#define OCL_DIFF_LISTS_H

#include "stdlib/artifact/artifact.h"

struct lists {
    VEC(struct strs) scopes;
};

void lists_read(struct lists *lists, const struct artifact *artifact, struct arena *arena);

/* Sorted, and borrowed from the artifact. They do not end in a NUL. */
const struct strs *lists_keys(const struct lists *lists, uint32_t scope);

#endif
