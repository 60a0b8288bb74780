/* Real workers for trials, so that a trial meets the code and the confinement that a turn does.
 * They keep their state in a temporary folder, and so stay clear of an engine that is running. */
#ifndef OCL_CLI_DOCTOR_TRIAL_WORKERS_H
#define OCL_CLI_DOCTOR_TRIAL_WORKERS_H

#include "engine/spawner/spawner.h"
#include "stdlib/artifact/manifest.h"

struct live;
struct trial;

struct trial_workers {
    struct spawner spawner;
    int log_fd; /* the workers' standard error */
    struct buf folder;
    uint64_t workers_started;
};

#define WARD_CLOSED ((struct trial_workers){.spawner.socket = -1, .log_fd = -1})

/* Call it before any secret is read, as spawner_start() asks. */
MUST_USE bool trial_workers_open(struct trial_workers *workers, struct error *error);
/* Removes the folder. Accepts WARD_CLOSED. For AUTO(). */
void trial_workers_close(struct trial_workers *workers);

/* Gives the trial a worker, whose results go to its kind's on_result. A workspace that the manifest
 * lacks, or that does not exist, is a temporary one. False if this has ended the trial. */
MUST_USE bool trial_workers_admit(struct trial *trial, struct manifest manifest);

/* Once all trials have ended: waits for their workers, and gives each its remarks. */
void trial_workers_collect_remarks(struct live *live);

#endif
