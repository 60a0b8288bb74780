/* The doctor's checks. A new one is one function and one row in checks.c. */
#ifndef OCL_SANDBOX_DOCTOR_CHECKS_H
#define OCL_SANDBOX_DOCTOR_CHECKS_H

#include "engine/gateway/deployment.h"
#include "engine/ipc/launch.h"
#include "engine/options.h"
#include "stdlib/base/map.h"

enum verdict { VERDICT_OK, VERDICT_WARNING, VERDICT_PROBLEM };

struct finding {
    const char *check;
    enum verdict verdict;
    struct str agent; /* empty if it concerns the host */
    struct str message;
};

struct examination {
    struct arena arena;
    const struct options *options;
    struct roots roots;
    struct deployment *deployment;
    struct map examined; /* what several agents have in common is looked at once */
    const char *check;   /* the one that is running */
    VEC(struct finding) findings;
};

void checks_run(struct examination *examination);

#endif
