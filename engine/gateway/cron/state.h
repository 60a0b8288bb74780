/* What the scheduler keeps: how far each job has got, and a record of its newest runs. It is in the
 * gateway's database, or in its cluster. A write joins the open batch of runtime_sync(). */
#ifndef OCL_GATEWAY_CRON_STATE_H
#define OCL_GATEWAY_CRON_STATE_H

#include "engine/gateway/runtime/runtime.h"

#define CRON_ROLE "cron"

enum run_status {
    RUN_RUNNING,
    RUN_OK,
    RUN_FAILED,
    RUN_MISSED,     /* the slot was long past when the engine came to it */
    RUN_OVERLAPPED, /* the run before it had not ended */
};

extern const char *const run_status_names[];
/* An unknown name counts as failed. */
enum run_status run_status_of(struct str name);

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

/* A record with a fresh turn key, which is in the arena. */
struct run_record run_record_new(struct arena *arena, struct str job, int64_t slot,
                                 enum run_status status);

/* As in struct timed_job. */
struct job_mark {
    struct str job;
    uint64_t timing;
    int64_t settled;
};

struct cron_state {
    struct arena arena;
    VEC(struct job_mark) marks;
    /* One for each job that has run. A slot that was passed over for a run in progress does not
     * hide that run. */
    VEC(struct run_record) latest;
    bool rolling_out; /* another node has another artifact */
};

struct cron_reading {
    /* The state is NULL on failure, and valid during the call. */
    void (*done)(struct cron_reading *reading, const struct cron_state *state,
                 const struct error *error);
};

struct cron_store {
    /* Sees all earlier writes. A database answers before this returns. */
    void (*read)(struct runtime *runtime, struct cron_reading *reading);
    void (*mark)(struct runtime *runtime, const struct job_mark *mark);
    /* Adds a run in progress, unless another run of its job is in progress or had its slot. By the
     * next runtime_sync(), *begun is 1 if it is there, and else 0. */
    void (*begin)(struct runtime *runtime, const struct run_record *record, size_t *begun);
    /* Adds or updates one that has ended. */
    void (*end)(struct runtime *runtime, const struct run_record *record);
    /* Deletes all about a job but a run in progress. */
    void (*drop)(struct runtime *runtime, struct str job);
};

extern const struct cron_store cron_local_store;
extern const struct cron_store cron_cluster_store;

const struct cron_store *cron_store(const struct runtime *runtime);

/* Fills a zeroed state, whose arena the caller releases. */
MUST_USE bool cron_read_database(struct database *database, struct cron_state *state,
                                 struct error *error);

/* Copies what a single node kept of the jobs that the cluster does not know yet, and adds their
 * number to *copied. It can be run again. For a command: it runs the loop until it is done. */
MUST_USE bool cron_import(struct cluster *cluster, struct database *database, size_t *copied,
                          struct error *error);

#endif
