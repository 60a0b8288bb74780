/* The doctor's look at a Redis. It blocks, and writes nothing. */
#ifndef OCL_STORE_REDIS_PROBE_H
#define OCL_STORE_REDIS_PROBE_H

#include "engine/store/placement.h"

/* Fails unless the agent's sessions can be listed. *durable says whether the server shows settings
 * under which it loses nothing that it has acknowledged. */
MUST_USE bool redis_probe(const struct placement *placement, bool *durable, struct error *error);

#endif
