/* How far an agent's memory is embedded, for the status command. It is a small file, so that the
 * gateway never opens a database that a worker can write. */
#ifndef OCL_MEMORY_PROGRESS_H
#define OCL_MEMORY_PROGRESS_H

#include "stdlib/base/arena.h"

struct progress {
    struct str model; /* as struct embedder names it */
    int64_t entries;
    int64_t embedded;
    struct str problem;
};

/* It is only for show, so a failure is let pass. */
void progress_write(struct str folder, struct str agent, const struct progress *progress);

/* False if there is none, or it is not of this version. */
bool progress_read(struct str folder, struct str agent, struct arena *arena,
                   struct progress *progress);

#endif
