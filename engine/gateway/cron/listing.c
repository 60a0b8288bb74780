#include "engine/gateway/cron/listing.h"

#include "engine/gateway/delivery/outbox.h"
#include "engine/os/clock.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

/* It borrows nothing, since a reload may come while the outbox is asked. */
struct row {
    struct str agent;
    struct str name;
    struct str schedule;
    struct str timezone;
    int64_t next;
    int64_t last;
    const char *status;
    struct str delivery;
    struct str problem; /* with the job, which matters more than its last run's reason */
    struct delivery_report report;
};

struct listing {
    struct cron_reading reading;
    struct runtime *runtime;
    struct outbox *outbox;
    const struct timetable *timetable;
    struct arena arena;
    struct row *rows;
    size_t count;
    struct buf *json;
    cron_listed *done;
    void *context;
};

static void put_time(struct buf *json, const char *key, int64_t when)
{
    json_put_str(json, key, when == SCHEDULE_NEVER ? STR("") : CLOCK_TEXT(when * 1000));
}

static void put_row(struct buf *json, const struct row *row)
{
    json_open_object(json, NULL);
    json_put_str(json, "agent", row->agent);
    json_put_str(json, "name", row->name);
    json_put_str(json, "schedule", row->schedule);
    json_put_str(json, "timezone", str_or(row->timezone, STR("local")));
    put_time(json, "next", row->next);
    put_time(json, "last", row->last);
    json_put_str(json, "status", str_from(row->status));
    json_put_str(json, "delivery",
                 str_is(row->delivery, REPLY_QUEUED)
                     ? str_from(delivery_state_names[row->report.state])
                     : row->delivery);
    json_put_str(json, "reason", str_or(row->problem, row->report.reason));
    json_close_object(json);
}

static void finish(void *context, const struct error *error)
{
    struct listing *listing = context;
    for (size_t i = 0; i < listing->count; i++)
        put_row(listing->json, &listing->rows[i]);
    listing->done(listing->context, error);
    arena_release(&listing->arena);
    free(listing);
}

static void add_job(struct listing *listing, const struct timed_job *job, int64_t settled)
{
    struct arena *arena = &listing->arena;
    listing->rows[listing->count++] = (struct row){
        .agent = arena_copy(arena, job->agent),
        .name = arena_copy(arena, job->spec->name),
        .schedule = arena_copy(arena, job->spec->schedule),
        .timezone = arena_copy(arena, job->spec->timezone),
        .next = timetable_next(job, settled),
        .last = SCHEDULE_NEVER,
        .problem = job->lacks_zone ? STR("this host's tzdata lacks the time zone") : STR(""),
        .report.arena = arena,
    };
}

static void add_run(struct listing *listing, struct row *row, const struct cron_run *run)
{
    row->last = (int64_t)run->started_ms / 1000;
    row->status = run_status_names[run->status];
    row->delivery = arena_copy(&listing->arena, run->delivery);
    row->report.reason = arena_copy(&listing->arena, run->reason);
    struct error error;
    if (str_is(run->delivery, REPLY_QUEUED) &&
        !outbox_state(listing->outbox, run->turn, &row->report, &error))
        row->report.reason = arena_copy(&listing->arena, str_from(error.message));
}

static void on_read(struct cron_reading *reading, const struct cron_state *state,
                    const struct error *error)
{
    struct listing *listing = CONTAINER_OF(reading, struct listing, reading);
    const struct timetable *timetable = listing->timetable;
    if (error) {
        finish(listing, error);
        return;
    }
    int64_t now = clock_wall_ms() / 1000;
    const struct cron_mark **marks = timetable_match(timetable, state, &listing->arena);
    listing->rows = ARENA_ARRAY(&listing->arena, struct row, timetable->jobs.count);
    VEC_EACH (job, &timetable->jobs) {
        const struct cron_mark *mark = marks[job - timetable->jobs.items];
        add_job(listing, job, mark && mark->timing == job->timing ? (int64_t)mark->settled : now);
    }
    /* From the end, so that a run in progress hides the one before it. */
    for (size_t i = state->runs.count; i-- > 0;) {
        const struct timed_job *job = map_get(&timetable->by_key, state->runs.items[i].job);
        struct row *row = job ? &listing->rows[job - timetable->jobs.items] : NULL;
        if (row && !row->status)
            add_run(listing, row, &state->runs.items[i]);
    }
    /* A database has answered already, and is worth asking about most when it cannot commit. */
    if (listing->runtime->cluster)
        runtime_sync(listing->runtime, finish, listing);
    else
        finish(listing, NULL);
}

void cron_list(struct runtime *runtime, struct outbox *outbox, const struct timetable *timetable,
               struct buf *json, cron_listed *done, void *context)
{
    struct listing *listing = NEW(struct listing);
    *listing = (struct listing){.reading.done = on_read,
                                .runtime = runtime,
                                .outbox = outbox,
                                .timetable = timetable,
                                .json = json,
                                .done = done,
                                .context = context};
    cron_read(runtime->tables, &listing->reading);
}
