/* The scheduler's state in the gateway's database (schema.h). */
#include "engine/gateway/cron/state.h"
#include "engine/state/sqlite/database.h"

enum { RECORDS_KEPT = 20 }; /* of each job and status */

static bool add_mark(void *context, sqlite3_stmt *row)
{
    struct cron_state *state = context;
    *VEC_PUSH(&state->arena, &state->marks) = (struct job_mark){
        .job = database_column(row, 0, &state->arena),
        .timing = (uint64_t)sqlite3_column_int64(row, 1),
        .settled = sqlite3_column_int64(row, 2),
    };
    return true;
}

static bool add_run(void *context, sqlite3_stmt *row)
{
    struct cron_state *state = context;
    struct arena *arena = &state->arena;
    *VEC_PUSH(arena, &state->latest) = (struct run_record){
        .turn = database_column(row, 0, arena),
        .job = database_column(row, 1, arena),
        .slot = sqlite3_column_int64(row, 2),
        .started_ms = sqlite3_column_int64(row, 3),
        .status = run_status_of(database_column(row, 4, arena)),
        .delivery = database_column(row, 5, arena),
        .reason = database_column(row, 6, arena),
    };
    return true;
}

bool cron_read_database(struct database *database, struct cron_state *state, struct error *error)
{
    return database_read(database, "SELECT job, timing, settled FROM cron_jobs", NULL, add_mark,
                         state, error) &&
           database_read(database,
                         "SELECT turn, job, slot, started_ms, status, delivery, reason"
                         " FROM cron_runs WHERE id IN (SELECT max(id) FROM cron_runs"
                         " WHERE status <> 'overlapped' GROUP BY job) ORDER BY id",
                         NULL, add_run, state, error);
}

static void read_state(struct runtime *runtime, struct cron_reading *reading)
{
    struct cron_state state = {0};
    struct error error;
    bool ok = cron_read_database(runtime->database, &state, &error);
    reading->done(reading, ok ? &state : NULL, ok ? NULL : &error);
    arena_release(&state.arena);
}

static void write_mark(struct runtime *runtime, const struct job_mark *mark)
{
    database_write(runtime->database,
                   "REPLACE INTO cron_jobs (job, timing, settled) VALUES (?, ?, ?)",
                   SQL_ARGS(SQL_STR(mark->job), SQL_INT(mark->timing), SQL_INT(mark->settled)));
}

static void write_run(struct runtime *runtime, const struct run_record *record)
{
    struct str status = str_from(run_status_names[record->status]);
    database_write(runtime->database,
                   "INSERT INTO cron_runs (turn, job, slot, started_ms, status, delivery, reason)"
                   " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"
                   " ON CONFLICT (turn) DO UPDATE SET status = ?5, delivery = ?6, reason = ?7",
                   SQL_ARGS(SQL_STR(record->turn), SQL_STR(record->job), SQL_INT(record->slot),
                            SQL_INT(record->started_ms), SQL_STR(status), SQL_STR(record->delivery),
                            SQL_STR(record->reason)));
    database_write(runtime->database,
                   "DELETE FROM cron_runs WHERE id IN (SELECT id FROM cron_runs"
                   " WHERE job = ? AND status = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                   SQL_ARGS(SQL_STR(record->job), SQL_STR(status), SQL_INT(RECORDS_KEPT)));
}

static void begin(struct runtime *runtime, const struct run_record *record, size_t *begun)
{
    int64_t has_rival;
    struct error error;
    bool read = database_read_int(
        runtime->database,
        "SELECT min(turn <> ?) FROM cron_runs"
        " WHERE job = ? AND (status = 'running' OR (slot = ? AND slot <> 0))",
        SQL_ARGS(SQL_STR(record->turn), SQL_STR(record->job), SQL_INT(record->slot)), &has_rival,
        &error);
    *begun = read && !has_rival;
    if (!read)
        database_fail(runtime->database, &error);
    else if (*begun)
        write_run(runtime, record);
}

static void drop(struct runtime *runtime, struct str job)
{
    database_write(runtime->database, "DELETE FROM cron_jobs WHERE job = ?",
                   SQL_ARGS(SQL_STR(job)));
    database_write(runtime->database, "DELETE FROM cron_runs WHERE job = ? AND status <> 'running'",
                   SQL_ARGS(SQL_STR(job)));
}

const struct cron_store cron_local_store = {read_state, write_mark, begin, write_run, drop};
