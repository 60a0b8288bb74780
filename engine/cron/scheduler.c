#include "engine/cron/scheduler.h"

#include "engine/channels/outbox.h"
#include "engine/core/clock.h"
#include "engine/core/log.h"
#include "engine/cron/run_log.h"
#include "engine/cron/runs.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>
#include <time.h>

enum {
    /* Timers run on a steady clock, so this is how soon a jump of the wall clock is noticed. */
    LONGEST_SLEEP_MS = 10000,
    /* How late a slot may be run. A heartbeat comes again soon, and must keep to its hours. */
    CATCH_UP_SECONDS = 6 * 60 * 60,
    HEARTBEAT_CATCH_UP_SECONDS = 60,
    /* A clock that is set back by less is waited for. One set back by more was wrong before. */
    CLOCK_CORRECTION_SECONDS = 3 * 60 * 60,
};

struct scheduler {
    struct gateway *gateway;
    struct timetable timetable;
    struct runs runs;
    struct timer tick;
};

static void skip(struct scheduler *scheduler, const struct timed_job *job, enum run_status why)
{
    AUTO(arena_release) struct arena arena = {0};
    struct run_record record = run_log_new(&arena, job->key, job->next, why);
    run_log_write(scheduler->gateway->database, &record);
    log_warning("cron slot skipped", LOG_STR("job", job->key),
                LOG_TEXT("status", run_status_names[why]));
}

/* However many slots have passed, they give one run or one skip. */
static void take_due_slots(struct scheduler *scheduler, const struct timed_job *job, int64_t now)
{
    const struct schedule *schedule = &job->spec->compiled;
    int64_t oldest = now - (schedule->interval ? HEARTBEAT_CATCH_UP_SECONDS : CATCH_UP_SECONDS);
    int64_t slot =
        job->next > oldest ? job->next : schedule_next(schedule, job->spec->timezone, oldest);
    if (runs_has(&scheduler->runs, job))
        skip(scheduler, job, RUN_OVERLAPPED);
    else if (slot > now)
        skip(scheduler, job, RUN_MISSED);
    else if (!run_log_has_slot(scheduler->gateway->database, job->key, slot))
        runs_start(&scheduler->runs, job, slot);
}

static void on_tick(void *context)
{
    struct scheduler *scheduler = context;
    if (scheduler->gateway->phase != GATEWAY_RUNNING || !scheduler->timetable.jobs.count)
        return;
    int64_t now_ms = clock_wall_ms();
    int64_t now = now_ms / 1000;
    int64_t wake = (now_ms + LONGEST_SLEEP_MS) / 1000;
    VEC_EACH (job, &scheduler->timetable.jobs) {
        if (job->next <= now)
            take_due_slots(scheduler, job, now);
        if (job->next <= now || job->settled > now + CLOCK_CORRECTION_SECONDS)
            timetable_settle(job, scheduler->gateway->database, now);
        wake = job->next < wake ? job->next : wake;
    }
    timer_start(&scheduler->tick, wake * 1000 - now_ms);
}

void scheduler_reload(struct scheduler *scheduler)
{
    timetable_load(&scheduler->timetable, scheduler->gateway, clock_wall_ms() / 1000);
    timer_soon(&scheduler->tick);
}

struct scheduler *scheduler_open(struct gateway *gateway)
{
    struct scheduler *scheduler = NEW(struct scheduler);
    scheduler->gateway = gateway;
    timer_init(&scheduler->tick, gateway->loop, on_tick, scheduler);
    runs_init(&scheduler->runs, gateway, &scheduler->timetable);
    scheduler_reload(scheduler);
    return scheduler;
}

void scheduler_stop(struct scheduler *scheduler)
{
    if (scheduler)
        timer_stop(&scheduler->tick);
}

void scheduler_close(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    timer_release(&scheduler->tick);
    runs_release(&scheduler->runs);
    timetable_release(&scheduler->timetable);
    free(scheduler);
}

bool scheduler_run_now(struct scheduler *scheduler, struct str name, struct error *error)
{
    const struct timed_job *job = timetable_find(&scheduler->timetable, name, error);
    if (!job)
        return false;
    if (scheduler->gateway->phase != GATEWAY_RUNNING)
        return error_set(error, "the engine is stopping");
    if (runs_has(&scheduler->runs, job))
        return error_set(error, "%s is running already", job->key.ptr);
    runs_start(&scheduler->runs, job, 0);
    return true;
}

static void put_time(struct buf *json, const char *key, time_t when)
{
    char text[sizeof "2000-01-01T00:00:00Z"];
    struct tm utc;
    bool is_known = when != SCHEDULE_NEVER && gmtime_r(&when, &utc);
    json_put_str(json, key,
                 (struct str){text, is_known ? strftime(text, sizeof text, "%FT%TZ", &utc) : 0});
}

static void put_last_run(struct gateway *gateway, const struct timed_job *job, struct buf *json)
{
    AUTO(arena_release) struct arena arena = {0};
    struct run_records latest = run_log_latest(gateway->database, job->key, &arena);
    struct run_record run = latest.count ? latest.items[0] : (struct run_record){0};
    if (str_is(run.delivery, REPLY_QUEUED)) {
        struct delivery_report report = {.arena = &arena};
        outbox_state(gateway->outbox, run.turn, &report);
        run.delivery = str_from(delivery_state_names[report.state]);
        run.reason = report.reason;
    }
    put_time(json, "last", latest.count ? run.started_ms / 1000 : SCHEDULE_NEVER);
    json_put_str(json, "status", str_from(latest.count ? run_status_names[run.status] : NULL));
    json_put_str(json, "delivery", run.delivery);
    json_put_str(json, "reason",
                 job->lacks_zone ? STR("this host's tzdata lacks the time zone") : run.reason);
}

void scheduler_put_list(struct scheduler *scheduler, struct buf *json)
{
    VEC_EACH (job, &scheduler->timetable.jobs) {
        json_open_object(json, NULL);
        json_put_str(json, "agent", job->agent);
        json_put_str(json, "name", job->spec->name);
        json_put_str(json, "schedule", job->spec->schedule);
        json_put_str(json, "timezone", str_or(job->spec->timezone, STR("local")));
        put_time(json, "next", job->next);
        put_last_run(scheduler->gateway, job, json);
        json_close_object(json);
    }
}
