/* Starts the agents' cron jobs and heartbeats when they are due. doc/cron.md has the rules.
 * In a cluster that is a role, and the other nodes can only list jobs and ask for a run. */
#ifndef OCL_GATEWAY_CRON_SCHEDULER_H
#define OCL_GATEWAY_CRON_SCHEDULER_H

#include "engine/gateway/cron/listing.h"

struct dispatcher;
struct roles;
struct scheduler;

/* Takes up the runs that were cut off. */
struct scheduler *scheduler_open(struct runtime *runtime, struct roles *roles,
                                 struct dispatcher *dispatcher, struct outbox *outbox);
/* Takes up a new deployment. Runs that have begun go on. */
void scheduler_reload(struct scheduler *scheduler);
/* In a cluster, hands the schedule and its runs to another node at once. */
void scheduler_drain(struct scheduler *scheduler);
/* Stop it before the dispatcher is freed, and close it afterwards. Both accept NULL. */
void scheduler_stop(struct scheduler *scheduler);
void scheduler_close(struct scheduler *scheduler);

/* See cron_list(). */
void scheduler_list(struct scheduler *scheduler, struct buf *json, cron_listed *done,
                    void *context);

/* Starts a run outside the schedule. name is "AGENT/NAME", or a NAME that only one job has. The
 * handle is answered as for a write, which does not apply if the job is running already. */
MUST_USE bool scheduler_run_now(struct scheduler *scheduler, struct str name,
                                struct table_handle *started, struct error *error);

#endif
