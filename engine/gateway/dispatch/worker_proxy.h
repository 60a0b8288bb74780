/* The gateway's end of one worker process: the jobs that it has, and a watch on whether it still
 * responds. One that hangs or breaks the protocol is killed. */
#ifndef OCL_GATEWAY_DISPATCH_WORKER_PROXY_H
#define OCL_GATEWAY_DISPATCH_WORKER_PROXY_H

#include "engine/gateway/dispatch/job.h"
#include "engine/gateway/dispatch/worker_plan.h"
#include "engine/gateway/dispatch/workers.h"

struct worker_proxy;

/* Either hook may close the proxy; on_lost must. */
struct worker_proxy_hooks {
    void (*on_result)(void *context, struct job *job, const struct job_result *result);
    /* start_failure is the worker's own account of why it could not start, or empty. */
    void (*on_lost)(void *context, const char *how, struct str start_failure);
    void *context;
};

/* NULL on failure. */
struct worker_proxy *worker_proxy_start(struct workers *workers, struct str agent,
                                        const struct worker_plan *plan,
                                        const struct worker_proxy_hooks *hooks,
                                        struct error *error);

/* The worker then ends by itself. Its jobs are appended to orphans, which may be NULL if there are
 * none. */
void worker_proxy_close(struct worker_proxy *proxy, struct job_queue *orphans);

void worker_proxy_send(struct worker_proxy *proxy, struct job *job);
/* Passes on job->halt. The job still ends with a result. */
void worker_proxy_halt(struct worker_proxy *proxy, const struct job *job);
size_t worker_proxy_job_count(const struct worker_proxy *proxy);

#endif
