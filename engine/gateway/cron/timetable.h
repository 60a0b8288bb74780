/* The jobs of the present artifact, and how far each has got through its schedule. */
#ifndef OCL_GATEWAY_CRON_TIMETABLE_H
#define OCL_GATEWAY_CRON_TIMETABLE_H

#include "engine/gateway/cron/state.h"
#include "engine/gateway/runtime/runtime.h"
#include "stdlib/base/map.h"

/* Times are in seconds since the epoch. */
struct timed_job {
    struct str key; /* "AGENT/NAME" */
    struct str agent;
    const struct cron_job *spec;
    uint64_t timing; /* changes with the schedule or the zone */
    int64_t settled; /* every slot up to this was run or skipped */
    int64_t next;    /* the first slot after that */
    bool lacks_zone; /* this host does not know its time zone, so it is never due */
};

/* It borrows from the deployment. The zero value is empty. */
struct timetable {
    struct arena arena;
    VEC(struct timed_job) jobs;
    struct map by_key;
};

/* Replaces the content. No job is due until it is restored. */
void timetable_load(struct timetable *timetable, const struct deployment *deployment);
void timetable_release(struct timetable *timetable);

/* The state's mark for each job, by its place in the timetable, or NULL. */
const struct cron_mark **timetable_match(const struct timetable *timetable,
                                         const struct cron_state *state, struct arena *arena);

/* Puts each job where it had got to. One that is new starts from now. One whose timing has changed
 * does too, but may first make up for the last unwatched seconds, when no node was scheduling. */
void timetable_restore(struct timetable *timetable, struct runtime *runtime,
                       const struct cron_state *state, int64_t now, int64_t unwatched);

/* A job's first slot after this time. */
int64_t timetable_next(const struct timed_job *job, int64_t after);
/* Moves a job on to its first slot after now, and stores that. */
void timetable_settle(struct timed_job *job, struct runtime *runtime, int64_t now);

/* By its key, or by a name that no other job has. NULL on failure. */
struct timed_job *timetable_find(const struct timetable *timetable, struct str name,
                                 struct error *error);

#endif
