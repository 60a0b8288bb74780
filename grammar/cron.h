/* Cron expressions: five fields, six with seconds first, or a word such as @daily. */
#ifndef OCL_GRAMMAR_CRON_H
#define OCL_GRAMMAR_CRON_H

#include "stdlib/artifact/schedule.h"

enum { CRON_MAX_BYTES = 1024 };

struct cron_mistake {
    uint32_t begin; /* byte offsets in the expression */
    uint32_t end;
    const char *message; /* it quotes nothing of the expression */
    const char *hint;    /* or NULL */
};

/* On failure, describes the first mistake. Its texts are static or in the arena. */
MUST_USE bool cron_parse(struct str text, struct arena *arena, struct schedule *schedule,
                         struct cron_mistake *mistake);

#endif
