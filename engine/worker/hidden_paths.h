/* Hides guarded paths from a worker itself. Landlock can only allow, so what lies inside an allowed
 * folder is covered with a mount, in a mount namespace of the worker's own. */
#ifndef OCL_WORKER_HIDDEN_PATHS_H
#define OCL_WORKER_HIDDEN_PATHS_H

#include "engine/sandbox/launch.h"

/* The sources of own stay in reach, also where they lie in something hidden. On a host that gives
 * no namespace it logs a warning: file tools check for themselves. Call it before any thread
 * starts.
 */
MUST_USE bool hide_guarded_paths(const struct launch *launch, const struct mounts *own,
                                 struct error *error);

#endif
