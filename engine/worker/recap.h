/* What was said in a conversation since its last reset, for its participant to read again. Tool
 * calls and their results are left out, and so are summaries. Also which conversations there are.
 */
#ifndef OCL_WORKER_RECAP_H
#define OCL_WORKER_RECAP_H

#include "engine/worker/worker.h"

/* Both end by sending a job_result. */
void recap_start(struct worker *worker, const struct history_request *request);
void recap_list(struct worker *worker, const struct listing_request *request);

#endif
