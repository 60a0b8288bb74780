/* One turn, from a message to its stored reply:
 *
 *     ask a model -> store its calls -> run them -> store the results -> ask again ... -> store
 *
 * Nothing is reported as done, and no tool runs, before what led to it is on disk. A turn that is
 * sent again after a crash therefore finds its reply, or goes on from where it stopped. */
#ifndef OCL_WORKER_TURN_H
#define OCL_WORKER_TURN_H

#include "engine/worker/worker.h"

/* Ends by sending a job_result. The gateway sends one turn of a session at a time. */
void turn_start(struct worker *worker, const struct turn_request *request);

/* Does nothing if the turn has ended. */
void turn_halt(struct worker *worker, const struct turn_halt *order);

#endif
