/* What was said in a conversation since its last reset, for its participant to read again. Tool
 * calls and their results are left out. */
#ifndef OCL_WORKER_RECAP_H
#define OCL_WORKER_RECAP_H

#include "engine/worker/worker.h"

/* Ends by sending a job_result. */
void recap_start(struct worker *worker, const struct history_request *request);

#endif
