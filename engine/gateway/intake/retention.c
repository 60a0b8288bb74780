#include "engine/gateway/intake/retention.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/state/sqlite/database.h"

enum {
    AT_ONCE = 2000, /* keeps each deletion short, since the loop waits for it */
    AGAIN_MS = 200,
    EVERY_MS = 60000,
};

/* Ids grow with time, so only the oldest rows need looking at, apart from those that were written
 * while the clock was ahead. What was set aside gets its whole time from then on. */
#define OLD_ROWS(table, time)                                                                      \
    " FROM " table " WHERE coalesce(set_aside_ms, " time ") < ?1 - ?2 AND id IN"                   \
    " (SELECT id FROM " table " WHERE state NOT IN ('pending', 'suspended') AND " time             \
    " <= ?1 ORDER BY id LIMIT ?3)"
#define PRUNING(table, time)                                                                       \
    {                                                                                              \
        "SELECT count(*)" OLD_ROWS(table, time), "DELETE" OLD_ROWS(table, time)                    \
    }

static const struct {
    const char *count;
    const char *delete;
} prunings[] = {PRUNING("inbox", "received_ms"), PRUNING("outbox", "created_ms")};

static void prune(void *context)
{
    struct retention *retention = context;
    struct database *database = retention->runtime->database;
    int64_t kept_ms = limits_kept_ms(runtime_limits(retention->runtime));
    const struct sql_arg *args =
        SQL_ARGS(SQL_INT(clock_wall_ms()), SQL_INT(kept_ms), SQL_INT(AT_ONCE));
    int64_t wait_ms = kept_ms < EVERY_MS ? kept_ms : EVERY_MS;
    for (size_t i = 0; i < COUNT_OF(prunings); i++) {
        int64_t count;
        struct error error;
        if (!database_read_int(database, prunings[i].count, args, &count, &error))
            log_error("cannot look for old messages", LOG_TEXT("cause", error.message));
        else if (count)
            database_write(database, prunings[i].delete, args);
        if (count == AT_ONCE)
            wait_ms = AGAIN_MS;
    }
    timer_start(&retention->timer, wait_ms);
}

void retention_start(struct retention *retention, struct runtime *runtime)
{
    retention->runtime = runtime;
    timer_init(&retention->timer, runtime->loop, prune, retention);
    timer_start(&retention->timer, AGAIN_MS);
}
