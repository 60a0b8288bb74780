/* The jobs of the present artifact, and how far each has got through its schedule. */
#ifndef OCL_CRON_TIMETABLE_H
#define OCL_CRON_TIMETABLE_H

#include "engine/gateway/gateway.h"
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

/* Replaces the content. A job that is new, or whose timing changed, starts from now; what is stored
 * about one that is gone is deleted. */
void timetable_load(struct timetable *timetable, struct gateway *gateway, int64_t now);
void timetable_release(struct timetable *timetable);

/* Moves a job on to its first slot after now. The write joins the database's open batch. */
void timetable_settle(struct timed_job *job, struct database *database, int64_t now);

/* By its key, or by a name that no other job has. NULL on failure. */
struct timed_job *timetable_find(const struct timetable *timetable, struct str name,
                                 struct error *error);

#endif
