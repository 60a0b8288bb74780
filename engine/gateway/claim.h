/* The gateway's hold on an agent's state folder, which keeps other engines out of it. */
#ifndef OCL_GATEWAY_CLAIM_H
#define OCL_GATEWAY_CLAIM_H

#include "engine/store/placement.h"

/* Before each worker starts: checks that the agent's history is where the config says, and locks
 * its folder. *fd holds the lock until it is closed; it is -1, or an earlier claim's, which this
 * replaces. */
MUST_USE bool claim_placement(const struct placement *placement, int *fd, struct error *error);

#endif
