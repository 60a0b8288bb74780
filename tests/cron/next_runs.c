/* For schedule.test.mjs: reads lines "TIME ZONE SCHEDULE", and prints the next run after each. */
#include "grammar/cron.h"

#include <inttypes.h>
#include <stdio.h>

static bool answer(struct str line)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str time;
    struct str zone;
    uint64_t after = 0;
    struct schedule schedule;
    struct cron_mistake mistake;
    if (!str_cut(line, ' ', &time, &line) || !str_cut(line, ' ', &zone, &line) ||
        !str_to_uint(time, INT64_MAX, &after) || !cron_parse(line, &arena, &schedule, &mistake))
        return false;
    if (schedule_never_fires(&schedule))
        return puts("never") >= 0;
    return printf("%" PRId64 "\n",
                  schedule_next(&schedule, arena_copy(&arena, zone), (int64_t)after)) > 0;
}

int main(void)
{
    char line[CRON_MAX_BYTES];
    while (fgets(line, sizeof line, stdin)) {
        if (!answer(str_from(line)))
            return 1;
    }
    return 0;
}
