/* What the doctor looks at, and what it has found. */
#ifndef OCL_CLI_DOCTOR_EXAMINATION_H
#define OCL_CLI_DOCTOR_EXAMINATION_H

#include "engine/gateway/runtime/deployment.h"
#include "engine/gateway/runtime/options.h"
#include "stdlib/base/map.h"

enum verdict { VERDICT_OK, VERDICT_WARNING, VERDICT_PROBLEM };

struct finding {
    const char *check;
    enum verdict verdict;
    struct str agent; /* empty if it concerns no one agent */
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

#endif
