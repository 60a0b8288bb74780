/* The process that stands between a worker and one sandboxed process. The spawner forks it and
 * reads neither the launch file nor the request, so nothing of one agent reaches another's worker.
 */
#ifndef OCL_SANDBOX_KEEPER_KEEPER_H
#define OCL_SANDBOX_KEEPER_KEEPER_H

#include "engine/sandbox/keeper/task.h"

/* fds are those of the request. Returns an exit status. */
int keeper_main(int launch_fd, const struct request_header *header, const struct fds *fds);

/* Runs a request to its end in the calling process, which may have no other child. The task's first
 * half must be filled. */
struct process_result keeper_run(struct task *task, const struct process_request *request);

#endif
