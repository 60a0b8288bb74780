#include "engine/cron/run_log.h"

#include "engine/core/clock.h"
#include "engine/core/log.h"
#include "engine/gateway/job.h"
#include "stdlib/base/record.h"

#define SELECT_RUNS "SELECT turn, job, slot, started_ms, status, delivery, reason FROM cron_runs"

enum { RECORDS_KEPT = 20 };

const char *const run_status_names[] = {"running", "ok", "failed", "missed", "overlapped", NULL};

struct reading {
    struct arena *arena;
    struct run_records found;
};

struct run_record run_log_new(struct arena *arena, struct str job, int64_t slot,
                              enum run_status status)
{
    return (struct run_record){
        .turn = arena_printf(arena, "cron:%s", job_new_turn_key(arena).ptr),
        .job = job,
        .slot = slot,
        .started_ms = clock_wall_ms(),
        .status = status,
        .delivery = STR(REPLY_NONE),
        .reason = STR(""),
    };
}

void run_log_write(struct database *database, const struct run_record *record)
{
    struct str status = str_from(run_status_names[record->status]);
    database_write(database,
                   "INSERT INTO cron_runs (turn, job, slot, started_ms, status, delivery, reason)"
                   " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"
                   " ON CONFLICT (turn) DO UPDATE SET status = ?5, delivery = ?6, reason = ?7",
                   SQL_ARGS(SQL_STR(record->turn), SQL_STR(record->job), SQL_INT(record->slot),
                            SQL_INT(record->started_ms), SQL_STR(status), SQL_STR(record->delivery),
                            SQL_STR(record->reason)));
    database_write(database,
                   "DELETE FROM cron_runs WHERE id IN (SELECT id FROM cron_runs"
                   " WHERE job = ? AND status = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                   SQL_ARGS(SQL_STR(record->job), SQL_STR(status), SQL_INT(RECORDS_KEPT)));
}

static bool add_row(void *context, sqlite3_stmt *row)
{
    struct reading *reading = context;
    struct arena *arena = reading->arena;
    int status = record_enum_value(run_status_names, database_column(row, 4, arena));
    *VEC_PUSH(arena, &reading->found) = (struct run_record){
        .turn = database_column(row, 0, arena),
        .job = database_column(row, 1, arena),
        .slot = sqlite3_column_int64(row, 2),
        .started_ms = sqlite3_column_int64(row, 3),
        .status = status < 0 ? RUN_FAILED : (enum run_status)status,
        .delivery = database_column(row, 5, arena),
        .reason = database_column(row, 6, arena),
    };
    return true;
}

static struct run_records read_runs(struct database *database, const char *sql,
                                    const struct sql_arg *args, struct arena *arena)
{
    struct reading reading = {.arena = arena};
    struct error error;
    if (!database_read(database, sql, args, add_row, &reading, &error))
        log_error("cannot read the records of cron runs", LOG_TEXT("cause", error.message));
    return reading.found;
}

struct run_records run_log_unfinished(struct database *database, struct arena *arena)
{
    return read_runs(database, SELECT_RUNS " WHERE status = 'running' ORDER BY id", NULL, arena);
}

struct run_records run_log_latest(struct database *database, struct str job, struct arena *arena)
{
    return read_runs(
        database, SELECT_RUNS " WHERE job = ? AND status <> 'overlapped' ORDER BY id DESC LIMIT 1",
        SQL_ARGS(SQL_STR(job)), arena);
}

bool run_log_has_slot(struct database *database, struct str job, int64_t slot)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct sql_arg *args = SQL_ARGS(SQL_STR(job), SQL_INT(slot));
    return read_runs(database, SELECT_RUNS " WHERE job = ? AND slot = ?", args, &arena).count > 0;
}
