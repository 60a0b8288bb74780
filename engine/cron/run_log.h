/* The stored record of each run. Only the newest few of each job and status are kept. */
#ifndef OCL_CRON_RUN_LOG_H
#define OCL_CRON_RUN_LOG_H

#include "engine/core/database.h"
#include "stdlib/base/vec.h"

enum run_status {
    RUN_RUNNING,
    RUN_OK,
    RUN_FAILED,
    RUN_MISSED,     /* the slot was long past when the engine came to it */
    RUN_OVERLAPPED, /* the run before it had not ended */
};

/* What became of the reply. */
#define REPLY_NONE "none"
#define REPLY_SILENT "silent"
#define REPLY_OFFLINE "offline"
#define REPLY_QUEUED "queued" /* the outbox knows the rest */

struct run_record {
    struct str turn;
    struct str job;
    int64_t slot; /* 0 for a run by hand */
    int64_t started_ms;
    enum run_status status;
    struct str delivery;
    struct str reason; /* of a failure */
};

struct run_records {
    VEC_FIELDS(struct run_record);
};

extern const char *const run_status_names[];

/* A record with a fresh turn key, which is in the arena. */
struct run_record run_log_new(struct arena *arena, struct str job, int64_t slot,
                              enum run_status status);

/* Adds or updates it, in the database's open batch. */
void run_log_write(struct database *database, const struct run_record *record);

struct run_records run_log_unfinished(struct database *database, struct arena *arena);
/* At most one. A slot that was passed over for a run in progress does not hide that run. */
struct run_records run_log_latest(struct database *database, struct str job, struct arena *arena);
bool run_log_has_slot(struct database *database, struct str job, int64_t slot);

#endif
