#include "engine/gateway/cron/scheduler.h"

#include "engine/gateway/cron/runs.h"
#include "engine/gateway/runtime/node.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/state/cluster/cluster.h"

#include <stdlib.h>

enum {
    /* Timers run on a steady clock, so this is how soon a jump of the wall clock is noticed. */
    LONGEST_SLEEP_MS = 10000,
    /* How late a slot may be run. A heartbeat comes again soon, and must keep to its hours. */
    CATCH_UP_SECONDS = 6 * 60 * 60,
    HEARTBEAT_CATCH_UP_SECONDS = 60,
    /* A clock that is set back by less is waited for. One set back by more was wrong before. */
    CLOCK_CORRECTION_SECONDS = 3 * 60 * 60,
    RETRY_MS = 1000,
};

struct scheduler {
    struct runtime *runtime;
    struct timetable timetable;
    struct runs runs;
    struct role role;
    struct cluster_watcher watcher;
    struct cron_reading reading;
    int64_t asked_at;   /* a new job counts from this second, however long the answer takes */
    size_t rolling_out; /* 1 if another node had another artifact at the last reading */
    bool taking_over;   /* it has not read the state since it gained the role */
    struct timer tick;
    struct timer reread;
};

static void skip(struct scheduler *scheduler, const struct timed_job *job, enum run_status why)
{
    AUTO(arena_release) struct arena arena = {0};
    struct cron_run record = cron_run_new(&arena, job->key, job->next, why);
    cron_history_add(&scheduler->runs.history, &record);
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
    else
        runs_start(&scheduler->runs, job, slot);
}

static void on_tick(void *context)
{
    struct scheduler *scheduler = context;
    if (scheduler->runtime->phase != PHASE_RUNNING || !scheduler->timetable.jobs.count)
        return;
    int64_t now_ms = clock_wall_ms();
    int64_t now = now_ms / 1000;
    int64_t wake = (now_ms + LONGEST_SLEEP_MS) / 1000;
    VEC_EACH (job, &scheduler->timetable.jobs) {
        if (job->next <= now)
            take_due_slots(scheduler, job, now);
        if (job->next <= now || job->settled > now + CLOCK_CORRECTION_SECONDS)
            timetable_settle(job, scheduler->runtime, now);
        wake = job->next < wake ? job->next : wake;
    }
    timer_start(&scheduler->tick, wake * 1000 - now_ms);
}

/* During a rollout, a job that this artifact lacks is left as it is for a node that has it. */
static bool is_for_another_node(struct scheduler *scheduler, struct str job)
{
    struct runtime *runtime = scheduler->runtime;
    if (map_get(&scheduler->timetable.by_key, job))
        return false;
    if (scheduler->rolling_out)
        timer_start(&scheduler->reread, runtime_limits(runtime)->cluster_lease_ms);
    else
        cron_history_drop_job(&scheduler->runs.history, job);
    return scheduler->rolling_out;
}

static void take_up_runs(struct scheduler *scheduler, const struct cron_state *state)
{
    bool all_resumed = true;
    VEC_EACH (mark, &state->marks)
        is_for_another_node(scheduler, mark->job);
    VEC_EACH (run, &state->runs) {
        if (!is_for_another_node(scheduler, run->job) && run->status == RUN_RUNNING)
            all_resumed &= runs_resume(&scheduler->runs, run);
    }
    if (!all_resumed)
        timer_start(&scheduler->reread, RETRY_MS);
}

static void on_read(struct cron_reading *reading, const struct cron_state *state,
                    const struct error *error)
{
    struct scheduler *scheduler = CONTAINER_OF(reading, struct scheduler, reading);
    struct runtime *runtime = scheduler->runtime;
    if (error) {
        log_error("cannot read the state of cron jobs", LOG_TEXT("cause", error->message));
        timer_start(&scheduler->reread, RETRY_MS);
        return;
    }
    int64_t unwatched = runtime->cluster && scheduler->taking_over
                            ? runtime_limits(runtime)->cluster_lease_ms * 2 / 1000
                            : 0;
    scheduler->taking_over = false;
    timetable_restore(&scheduler->timetable, runtime, state, scheduler->asked_at, unwatched);
    take_up_runs(scheduler, state);
    timer_soon(&scheduler->tick);
}

/* No slot is taken between a reading and its answer, which would then be out of date. */
static void pause_slots(struct scheduler *scheduler)
{
    timer_stop(&scheduler->tick);
    timer_stop(&scheduler->reread);
    cron_reading_cancel(&scheduler->reading);
}

static void read_state(void *context)
{
    struct scheduler *scheduler = context;
    if (!scheduler->role.held)
        return;
    if (!table_is_awaited(&scheduler->reading.handle))
        scheduler->asked_at = clock_wall_ms() / 1000;
    pause_slots(scheduler);
    struct runtime *runtime = scheduler->runtime;
    AUTO(arena_release) struct arena arena = {0};
    if (runtime->cluster)
        cluster_call(runtime->cluster, "has_dissenter",
                     WORDS(node_artifact(runtime->deployment->artifact, &arena)),
                     cluster_keep_count, &scheduler->rolling_out);
    cron_read(runtime->tables, &scheduler->reading);
}

static void on_woken(void *scheduler, UNUSED struct str payload)
{
    read_state(scheduler);
}

static void on_gained(struct role *role)
{
    struct scheduler *scheduler = CONTAINER_OF(role, struct scheduler, role);
    if (scheduler->runtime->cluster)
        log_info("this node runs the schedule");
    scheduler->taking_over = true;
    read_state(scheduler);
}

static void on_lost(struct role *role)
{
    struct scheduler *scheduler = CONTAINER_OF(role, struct scheduler, role);
    pause_slots(scheduler);
    runs_abandon(&scheduler->runs);
}

void scheduler_reload(struct scheduler *scheduler)
{
    timetable_load(&scheduler->timetable, scheduler->runtime->deployment);
    read_state(scheduler);
}

struct scheduler *scheduler_open(struct runtime *runtime, struct roles *roles,
                                 struct dispatcher *dispatcher, struct outbox *outbox)
{
    struct scheduler *scheduler = NEW(struct scheduler);
    *scheduler = (struct scheduler){
        .runtime = runtime,
        .role = {.name = STR(CRON_ROLE), .on_gained = on_gained, .on_lost = on_lost},
        .watcher = {.topic = CRON_ROLE, .on_message = on_woken, .context = scheduler},
        .reading.done = on_read,
    };
    timer_init(&scheduler->tick, runtime->loop, on_tick, scheduler);
    timer_init(&scheduler->reread, runtime->loop, read_state, scheduler);
    runs_init(&scheduler->runs, runtime, dispatcher, outbox, &scheduler->timetable,
              &scheduler->role);
    timetable_load(&scheduler->timetable, runtime->deployment);
    if (runtime->cluster)
        cluster_watch(runtime->cluster, &scheduler->watcher);
    role_want(roles, &scheduler->role);
    return scheduler;
}

void scheduler_stop(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    role_drop(&scheduler->role);
    on_lost(&scheduler->role);
}

void scheduler_drain(struct scheduler *scheduler)
{
    if (scheduler->runtime->cluster)
        scheduler_stop(scheduler);
}

void scheduler_close(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    timer_release(&scheduler->tick);
    timer_release(&scheduler->reread);
    runs_release(&scheduler->runs);
    timetable_release(&scheduler->timetable);
    free(scheduler);
}

/* The run is stored as if it had been cut off, and the holder of the role takes it up. */
bool scheduler_run_now(struct scheduler *scheduler, struct str name, struct table_handle *started,
                       struct error *error)
{
    struct runtime *runtime = scheduler->runtime;
    const struct timed_job *job = timetable_find(&scheduler->timetable, name, error);
    if (!job)
        return false;
    if (runtime->phase != PHASE_RUNNING)
        return error_set(error, "the engine is stopping");
    AUTO(arena_release) struct arena arena = {0};
    struct cron_run record = cron_run_new(&arena, job->key, 0, RUN_RUNNING);
    table_put_if(runtime->tables, TABLE_CRON_RUNNING, &record, NULL, started);
    if (!scheduler->role.held)
        cluster_send(runtime->cluster, STR(""), CRON_ROLE, STR(""));
    else if (!runs_resume(&scheduler->runs, &record))
        read_state(scheduler);
    return true;
}

void scheduler_list(struct scheduler *scheduler, struct buf *json, cron_listed *done, void *context)
{
    cron_list(scheduler->runtime, scheduler->runs.outbox, &scheduler->timetable, json, done,
              context);
}
