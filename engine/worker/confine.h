/* Takes from a worker, for good, all that its manifest does not give it. */
#ifndef OCL_WORKER_CONFINE_H
#define OCL_WORKER_CONFINE_H

#include "engine/worker/worker.h"

MUST_USE bool confine_worker(const struct worker *worker, struct error *error);

#endif
