/* One thing that doctor --live tries for real. A kind of trial is a file, and a row in trials.def.
 */
#ifndef OCL_CLI_DOCTOR_TRIAL_H
#define OCL_CLI_DOCTOR_TRIAL_H

#include "engine/cli/doctor/live.h"

/* Each kind embeds it in a struct of its own, in the examination's arena. */
struct trial {
    struct live *live;
    const struct trial_kind *kind;
    struct str subject; /* opens its finding */
    bool has_ended;
    enum verdict verdict;
    struct str outcome;

    struct http_call *call; /* either is closed when it ends */
    struct link *worker;
    struct str worker_name; /* in the workers' log */
    struct strs remarks;    /* the troubles that its worker logged */
};

struct trial_kind {
    const char *check;
    /* One of these adds its trials, and what they will cost. It calls nobody. */
    void (*plan)(struct live *live);
    void (*plan_for_agent)(struct live *live, const struct manifest *manifest);
    /* Leads to trial_end(), at once or from the loop. */
    void (*start)(struct trial *trial);
    /* For a kind that uses a worker. */
    void (*on_result)(struct trial *trial, const struct job_result *result);
};

#define TRIALS(name) extern const struct trial_kind name##_trials;
#include "engine/cli/doctor/trials.def"
#undef TRIALS

/* The trial of this kind that was added for an equal record, or NULL. */
struct trial *trial_find(const struct live *live, const struct trial_kind *kind,
                         const struct record *record, const void *value);
void trial_add(struct live *live, struct trial *trial, const struct record *record,
               const void *value);

void trial_end(struct trial *trial, enum verdict verdict, const char *format, ...) PRINTF_LIKE(3);

#endif
