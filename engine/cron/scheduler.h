/* Starts the agents' cron jobs and heartbeats when they are due. doc/cron.md has the rules. */
#ifndef OCL_CRON_SCHEDULER_H
#define OCL_CRON_SCHEDULER_H

#include "engine/gateway/gateway.h"

struct scheduler;

/* Needs the database, the dispatcher and the outbox. Takes up the runs that were cut off. */
struct scheduler *scheduler_open(struct gateway *gateway);
/* Takes up a new deployment. Runs that have begun go on. */
void scheduler_reload(struct scheduler *scheduler);
/* Stop it before the dispatcher is freed, and close it afterwards. Both accept NULL. */
void scheduler_stop(struct scheduler *scheduler);
void scheduler_close(struct scheduler *scheduler);

/* Writes one flat object for each job, as items of a JSON array. Changes nothing. */
void scheduler_put_list(struct scheduler *scheduler, struct buf *json);

/* Starts a run outside the schedule. name is "AGENT/NAME", or a NAME that only one job has. */
MUST_USE bool scheduler_run_now(struct scheduler *scheduler, struct str name, struct error *error);

#endif
