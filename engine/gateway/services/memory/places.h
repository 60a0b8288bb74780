/* Where a node keeps its memories: each agent's own, and the shared one. */
#ifndef OCL_GATEWAY_SERVICES_MEMORY_PLACES_H
#define OCL_GATEWAY_SERVICES_MEMORY_PLACES_H

#include "engine/gateway/runtime/runtime.h"

struct str memory_shared_folder(const struct runtime *runtime, struct arena *arena);
struct str memory_own_folder(const struct runtime *runtime, const struct manifest *manifest,
                             struct arena *arena);

struct memory_place {
    struct str memory; /* an agent's id, or empty for the shared one */
    struct str folder; /* which need not exist */
};

struct memory_places {
    VEC_FIELDS(struct memory_place);
};

/* Of every agent in the artifact, and of shared memory. Borrows nothing. */
struct memory_places memory_places(const struct runtime *runtime, struct arena *arena);

/* Fails if this node has notes that the other nodes of its cluster could not see. */
MUST_USE bool memory_check_imported(const struct runtime *runtime, struct error *error);

#endif
