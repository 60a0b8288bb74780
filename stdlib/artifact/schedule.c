/* The search runs on local time, counted in seconds as if the zone were UTC, where every day is
 * equally long. Only a match is then turned into an instant. */
#include "stdlib/artifact/schedule.h"

#include "stdlib/artifact/zone.h"

#include <time.h>

/* Around 2100, eight years pass between two leap days. */
#define HORIZON ((int64_t)9 * 366 * DAY_SECONDS)

RECORD(schedule, FIELD(schedule, seconds), FIELD(schedule, minutes), FIELD(schedule, hours),
       FIELD(schedule, days), FIELD(schedule, months), FIELD(schedule, weekdays),
       FIELD(schedule, either_day), FIELD(schedule, interval), FIELD(schedule, window_start),
       FIELD(schedule, window_length));

static bool has(uint64_t set, int64_t value)
{
    return (set >> value) & 1;
}

static int64_t round_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static bool date_matches(const struct schedule *schedule, time_t local)
{
    struct tm date = {0};
    gmtime_r(&local, &date);
    bool day = has(schedule->days, date.tm_mday);
    bool weekday = has(schedule->weekdays, date.tm_wday);
    return has(schedule->months, date.tm_mon + 1) &&
           (schedule->either_day ? day || weekday : day && weekday);
}

/* The first second of the day, from this one on, that matches; DAY_SECONDS if none does. */
static int64_t next_time_of_day(const struct schedule *schedule, int64_t second)
{
    while (second < DAY_SECONDS) {
        if (!has(schedule->hours, second / 3600))
            second = round_up(second + 1, 3600);
        else if (!has(schedule->minutes, second / 60 % 60))
            second = round_up(second + 1, 60);
        else if (!has(schedule->seconds, second % 60))
            second++;
        else
            break;
    }
    return second;
}

static int64_t next_in_calendar(const struct schedule *schedule, int64_t local, int64_t limit)
{
    for (; local < limit; local = round_up(local + 1, DAY_SECONDS)) {
        if (!date_matches(schedule, local))
            continue;
        int64_t second = next_time_of_day(schedule, local % DAY_SECONDS);
        if (second < DAY_SECONDS)
            return local - local % DAY_SECONDS + second;
    }
    return SCHEDULE_NEVER;
}

static int64_t next_in_window(const struct schedule *schedule, int64_t local)
{
    int64_t period = round_up(schedule->interval, DAY_SECONDS);
    int64_t elapsed = (local - schedule->window_start) % period;
    int64_t slot = round_up(elapsed, schedule->interval);
    return local - elapsed + (slot < schedule->window_length ? slot : period);
}

int64_t schedule_next(const struct schedule *schedule, struct str zone, int64_t after)
{
    if (schedule->interval && !schedule->window_length)
        return round_up(after + 1, schedule->interval);

    zone_select(zone);
    int64_t local = after + zone_offset(after);
    int64_t limit = local + HORIZON;
    while (local < limit) {
        local = schedule->interval ? next_in_window(schedule, local + 1)
                                   : next_in_calendar(schedule, local + 1, limit);
        int64_t instant = 0;
        if (local < limit && zone_first_instant(local, &instant) && instant > after)
            return instant;
    }
    return SCHEDULE_NEVER;
}

bool schedule_never_fires(const struct schedule *schedule)
{
    return !schedule->interval && next_in_calendar(schedule, 0, HORIZON) == SCHEDULE_NEVER;
}
