/* What the scheduler keeps in tables: how far each job has got, and a record of its newest runs. */
#ifndef OCL_GATEWAY_CRON_STATE_H
#define OCL_GATEWAY_CRON_STATE_H

#include "engine/state/tables/table.h"

#define CRON_ROLE "cron"

/* What became of the reply. */
#define REPLY_NONE "none"
#define REPLY_SILENT "silent"
#define REPLY_OFFLINE "offline"
#define REPLY_QUEUED "queued" /* the outbox knows the rest */

/* A record with a fresh turn key, which is in the arena. */
struct cron_run cron_run_new(struct arena *arena, struct str job, int64_t slot,
                             enum run_status status);

struct cron_state {
    struct arena arena;
    VEC(struct cron_mark) marks;
    /* The last run of each job, and after all of those the runs in progress. */
    VEC(struct cron_run) runs;
};

/* Its owner sets done, and zeroes the rest. */
struct cron_reading {
    /* Called from the loop. The state is NULL on failure, and valid during the call. */
    void (*done)(struct cron_reading *reading, const struct cron_state *state,
                 const struct error *error);
    struct table_handle handle;
    struct cron_state state;
};

/* The reading must not be under way. */
void cron_read(struct tables *tables, struct cron_reading *reading);
void cron_reading_cancel(struct cron_reading *reading);

/* The records of runs that have ended. */
struct cron_history {
    struct tables *tables;
    struct table_handle trimming;
    struct table_handle dropping;
};

/* It must not move afterwards. */
void cron_history_init(struct cron_history *history, struct tables *tables);
/* Leaves the old records that it was about to delete. */
void cron_history_cancel(struct cron_history *history);

/* Adds a run that has ended or a slot that was skipped. */
void cron_history_add(struct cron_history *history, const struct cron_run *run);
/* Deletes all about a job but a run in progress. */
void cron_history_drop_job(struct cron_history *history, struct str job);

#endif
