/* All that an agent may use, in words that do not depend on how its config was spelt. */
#ifndef OCL_DIFF_GRANTS_H
#define OCL_DIFF_GRANTS_H

#include "compiler/diff/lists.h"
#include "stdlib/base/map.h"

struct grant {
    const char *kind;
    struct str what;
};

/* Set the first three members, and release secrets at the end. */
struct grant_reader {
    const struct artifact *artifact;
    const struct lists *lists;
    struct arena *arena; /* for the results */
    struct map secrets;
    VEC(struct grant) grants; /* of the agent read last; one may be there twice */
};

/* NO_AGENT has none. */
void grants_read(struct grant_reader *reader, uint32_t agent);

#endif
