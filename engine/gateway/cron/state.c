#include "engine/gateway/cron/state.h"

#include "engine/gateway/dispatch/job.h"
#include "engine/os/clock.h"

#include <stdlib.h>

enum { RECORDS_KEPT = 20 }; /* of each job and status */
enum { BY_JOB = 1 };        /* fields of a key */

struct cron_run cron_run_new(struct arena *arena, struct str job, int64_t slot,
                             enum run_status status)
{
    return (struct cron_run){
        .job = job,
        .turn = arena_printf(arena, "cron:%s", job_new_turn_key(arena).ptr),
        .slot = (uint64_t)slot,
        .started_ms = (uint64_t)clock_wall_ms(),
        .status = status,
        .delivery = STR(REPLY_NONE),
        .reason = STR(""),
    };
}

void cron_reading_cancel(struct cron_reading *reading)
{
    table_cancel(&reading->handle);
    arena_release(&reading->state.arena);
    reading->state = (struct cron_state){0};
}

static void on_rows(void *context, const struct table_answer *answer)
{
    struct cron_reading *reading = context;
    struct cron_state *state = &reading->state;
    if (answer->error) {
        cron_reading_cancel(reading);
        reading->done(reading, NULL, answer->error);
        return;
    }
    VEC_EACH (entry, &answer->found) {
        void *copy = answer->table == TABLE_CRON_MARKS
                         ? (void *)VEC_PUSH(&state->arena, &state->marks)
                         : (void *)VEC_PUSH(&state->arena, &state->runs);
        record_clone(table_specs[answer->table].record, entry->row, &state->arena, copy);
    }
    if (table_is_awaited(&reading->handle))
        return;
    /* The callback may free the reading. */
    struct cron_state whole = *state;
    *state = (struct cron_state){0};
    reading->done(reading, &whole, NULL);
    arena_release(&whole.arena);
}

void cron_read(struct tables *tables, struct cron_reading *reading)
{
    reading->handle = (struct table_handle){on_rows, .context = reading};
    table_scan(tables, TABLE_CRON_MARKS, NULL, 0, &reading->handle);
    table_scan(tables, TABLE_CRON_LATEST, NULL, 0, &reading->handle);
    table_scan(tables, TABLE_CRON_RUNNING, NULL, 0, &reading->handle);
}

static int newest_first(const void *a, const void *b)
{
    const struct cron_run *left = ((const struct table_entry *)a)->row;
    const struct cron_run *right = ((const struct table_entry *)b)->row;
    return (left->started_ms < right->started_ms) - (left->started_ms > right->started_ms);
}

static void trim(const struct cron_history *history, const struct table_answer *records,
                 size_t kept)
{
    size_t counts[RUN_STATUS_COUNT] = {0};
    uint64_t now_ms = (uint64_t)clock_wall_ms();
    VEC_EACH (entry, &records->found) {
        struct cron_run *run = entry->row;
        if (run->started_ms > now_ms)
            run->started_ms = 0; /* it is from before the clock was set back */
    }
    if (records->found.count)
        qsort(records->found.items, records->found.count, sizeof(struct table_entry), newest_first);
    VEC_EACH (entry, &records->found) {
        const struct cron_run *run = entry->row;
        if (++counts[run->status] > kept)
            table_delete_if(history->tables, TABLE_CRON_HISTORY, entry, NULL);
    }
}

static void make_room(void *history, const struct table_answer *records)
{
    trim(history, records, RECORDS_KEPT);
}

static void delete_all(void *history, const struct table_answer *records)
{
    trim(history, records, 0);
}

/* A slot that was passed over for a run in progress does not hide that run. */
void cron_history_add(struct cron_history *history, const struct cron_run *run)
{
    if (run->status != RUN_OVERLAPPED)
        table_put(history->tables, TABLE_CRON_LATEST, run, NULL);
    table_put(history->tables, TABLE_CRON_HISTORY, run, NULL);
    table_scan(history->tables, TABLE_CRON_HISTORY, run, BY_JOB, &history->trimming);
}

void cron_history_drop_job(struct cron_history *history, struct str job)
{
    const struct cron_run key = {.job = job};
    table_delete(history->tables, TABLE_CRON_MARKS, &(struct cron_mark){.job = job}, NULL);
    table_delete(history->tables, TABLE_CRON_LATEST, &key, NULL);
    table_scan(history->tables, TABLE_CRON_HISTORY, &key, BY_JOB, &history->dropping);
}

void cron_history_init(struct cron_history *history, struct tables *tables)
{
    *history = (struct cron_history){tables, .trimming = {make_room, .context = history},
                                     .dropping = {delete_all, .context = history}};
}

void cron_history_cancel(struct cron_history *history)
{
    table_cancel(&history->trimming);
    table_cancel(&history->dropping);
}
