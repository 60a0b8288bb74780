/* When a job runs: a compiled cron expression, or an interval. Times are seconds since the epoch.
 */
#ifndef OCL_ARTIFACT_SCHEDULE_H
#define OCL_ARTIFACT_SCHEDULE_H

#include "stdlib/base/record.h"

#define SCHEDULE_NEVER INT64_MAX

enum { DAY_SECONDS = 24 * 60 * 60 };

struct schedule {
    /* Bit n stands for the value n. Days and months count from 1, and Sunday is 0. */
    uint64_t seconds;
    uint64_t minutes;
    uint64_t hours;
    uint64_t days;
    uint64_t months;
    uint64_t weekdays;
    bool either_day; /* a date needs to be in only one of days and weekdays */

    /* If this is set, the sets above do not count. */
    uint32_t interval;
    /* If this has a length, the interval counts from its start, a local time of day, and stops at
     * its end. An interval of more than a day is then rounded up to whole days. */
    uint32_t window_start;
    uint32_t window_length;
};

extern const struct record schedule_record;

/* The first run that is later than a time, or SCHEDULE_NEVER. A local time that occurs twice counts
 * at its first occurrence, and one that does not occur is skipped. zone is as in zone.h. */
int64_t schedule_next(const struct schedule *schedule, struct str zone, int64_t after);

/* Whether it names only dates that do not exist, such as 30 February. */
bool schedule_never_fires(const struct schedule *schedule);

#endif
