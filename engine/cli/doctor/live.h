/* doctor --live: tries each model, server and bot for real, all at the same time. */
#ifndef OCL_CLI_DOCTOR_LIVE_H
#define OCL_CLI_DOCTOR_LIVE_H

#include "engine/cli/doctor/bill.h"
#include "engine/cli/doctor/examination.h"
#include "engine/cli/doctor/trial_workers.h"

/* Set up by filling in the first group. */
struct live {
    struct examination *examination;
    struct arena *arena;           /* the examination's */
    struct trial_workers *workers; /* an open one */

    struct bill bill;
    VEC(struct trial *) trials;
    size_t unfinished;
    struct event_base *loop; /* these two while it runs */
    struct http_client *http;
};

/* Decides what to try, and fills in the bill's forecast. It calls nobody. */
void live_plan(struct live *live);

/* Adds a finding for each trial, and stops the workers's workers. SIGINT or SIGTERM ends the trials
 * early. */
void live_run(struct live *live);

#endif
