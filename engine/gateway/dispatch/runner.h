/* Keeps a worker running for one agent while it has jobs: starts one on the first job, replaces one
 * that crashes, with back-off, and retires one that is idle or out of date. The jobs of a worker
 * that crashed are sent again, and for their last try each has a worker to itself, so that only the
 * one that causes the crashes fails. */
#ifndef OCL_GATEWAY_DISPATCH_RUNNER_H
#define OCL_GATEWAY_DISPATCH_RUNNER_H

#include "engine/gateway/dispatch/job.h"
#include "engine/gateway/dispatch/workers.h"
#include "engine/gateway/runtime/runtime.h"

struct runner;

/* May submit another job. */
typedef void runner_job_done(struct job *job, const struct job_result *result);

/* Copies what it needs of the present deployment. Borrows agent. */
struct runner *runner_new(struct workers *workers, struct str agent, runner_job_done *done);
/* Fails the jobs that remain. */
void runner_free(struct runner *runner);

/* Calls nothing back before it returns. */
void runner_submit(struct runner *runner, struct job *job);
/* Takes back a job that no worker has. */
void runner_withdraw(struct runner *runner, struct job *job);

bool runner_has_worker(const struct runner *runner);

/* If the agent's manifest or secrets have changed, new jobs go to a new worker, while the old one
 * finishes those that it has. */
void runner_reload(struct runner *runner);
/* The same, whether or not anything has changed. */
void runner_replace_worker(struct runner *runner);

#endif
