/* A cron expression is refused at a place inside it, or gives runs that it names, in order. */
#include "tests/fuzz/fuzz.h"

#include "grammar/cron.h"
#include "stdlib/artifact/zone.h"
#include "stdlib/base/hash.h"

#include <time.h>

/* Among them are changes of the clocks at midnight, and by half an hour. */
static const char *const zones[] = {"UTC", "Europe/Berlin", "America/Santiago",
                                    "Australia/Lord_Howe"};

static bool has(uint64_t set, int value)
{
    return set >> value & 1;
}

static bool names(const struct schedule *schedule, int64_t instant)
{
    struct tm at;
    time_t local = instant + zone_offset(instant);
    gmtime_r(&local, &at);
    int days = has(schedule->days, at.tm_mday) + has(schedule->weekdays, at.tm_wday);
    return has(schedule->seconds, at.tm_sec) && has(schedule->minutes, at.tm_min) &&
           has(schedule->hours, at.tm_hour) && has(schedule->months, at.tm_mon + 1) &&
           days >= (schedule->either_day ? 1 : 2);
}

void fuzz_one(struct str input)
{
    AUTO(arena_release) struct arena arena = {0};
    struct schedule schedule;
    struct cron_mistake mistake;
    if (!cron_parse(input, &arena, &schedule, &mistake)) {
        REQUIRE(mistake.begin <= mistake.end && mistake.end <= input.len && *mistake.message);
        return;
    }
    uint64_t hash = hash_str(input, 0);
    struct str zone = str_from(zones[(hash >> 32) % COUNT_OF(zones)]);
    int64_t after = (uint32_t)hash;
    int64_t next = schedule_next(&schedule, zone, after);
    if (schedule_never_fires(&schedule))
        REQUIRE(next == SCHEDULE_NEVER);
    if (next == SCHEDULE_NEVER)
        return;
    REQUIRE(next > after && (schedule.interval || names(&schedule, next)));
    REQUIRE(schedule_next(&schedule, zone, next - 1) == next);
    REQUIRE(schedule_next(&schedule, zone, after + (next - after) / 2) == next);
}
