/* The runs in progress. Each is stored before its turn starts, and its end is stored together with
 * its reply, so a crash at any point leaves either a finished run or one that can be resumed. */
#ifndef OCL_GATEWAY_CRON_RUNS_H
#define OCL_GATEWAY_CRON_RUNS_H

#include "engine/gateway/cron/timetable.h"
#include "engine/state/role.h"

#include <sys/queue.h>

struct runs {
    struct runtime *runtime;
    struct dispatcher *dispatcher;
    struct outbox *outbox;
    const struct timetable *timetable;
    const struct role *role; /* without it, nothing is stored */
    struct cron_history history;
    struct map by_job;
    TAILQ_HEAD(, run) waiting; /* stored, and not yet with the dispatcher */
    size_t places_taken;
    struct timer admit;
};

/* It must not move afterwards. */
void runs_init(struct runs *runs, struct runtime *runtime, struct dispatcher *dispatcher,
               struct outbox *outbox, const struct timetable *timetable, const struct role *role);
void runs_release(struct runs *runs);

/* Leaves them all unfinished, for whoever has the role next. */
void runs_abandon(struct runs *runs);

/* Takes up one that is stored as in progress. False if its job still has another here. */
bool runs_resume(struct runs *runs, const struct cron_run *record);

bool runs_has(const struct runs *runs, const struct timed_job *job);
/* The job must have no run in progress. */
void runs_start(struct runs *runs, const struct timed_job *job, int64_t slot);

#endif
