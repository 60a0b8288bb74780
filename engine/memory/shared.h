/* Shared memory, which the gateway holds and serves to workers as the service "memory". Each
 * namespace is a scope of one memory. What an agent may do there comes from the artifact, and who
 * it is from the job, so a worker has nothing to claim. */
#ifndef OCL_MEMORY_SHARED_H
#define OCL_MEMORY_SHARED_H

#include "engine/gateway/gateway.h"
#include "stdlib/base/buf.h"

/* Writes into an open JSON array a row for the memory of each agent that has one, and another if it
 * shares any. */
void memory_put_status(const struct gateway *gateway, struct buf *json);

struct memory_place {
    struct str memory; /* an agent's id, or empty for the shared one */
    struct str folder; /* which need not exist */
};

struct memory_places {
    VEC_FIELDS(struct memory_place);
};

/* Of every agent in the artifact, and of shared memory. Borrows nothing. */
struct memory_places memory_places(const struct gateway *gateway, struct arena *arena);

/* Fails if this node has notes that the other nodes of its cluster could not see. */
MUST_USE bool memory_check_imported(const struct gateway *gateway, struct error *error);

#endif
