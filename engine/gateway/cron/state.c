#include "engine/gateway/cron/state.h"

#include "engine/gateway/dispatch/job.h"
#include "engine/os/clock.h"

const char *const run_status_names[] = {"running", "ok", "failed", "missed", "overlapped", NULL};

enum run_status run_status_of(struct str name)
{
    int status = record_enum_value(run_status_names, name);
    return status < 0 ? RUN_FAILED : (enum run_status)status;
}

struct run_record run_record_new(struct arena *arena, struct str job, int64_t slot,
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

const struct cron_store *cron_store(const struct runtime *runtime)
{
    return runtime->cluster ? &cron_cluster_store : &cron_local_store;
}
