/* All that a worker is given, taken out of a deployment so that it outlasts a reload. */
#ifndef OCL_GATEWAY_DISPATCH_WORKER_PLAN_H
#define OCL_GATEWAY_DISPATCH_WORKER_PLAN_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/sessions/placement.h"
#include "engine/wire/protocol.h"

struct worker_plan {
    struct buf launch;  /* an encoded struct launch */
    struct buf secrets; /* an encoded struct worker_secrets */
    uint32_t concurrent_turns;
    struct arena arena;
    struct placement placement; /* stays in the gateway */
};

/* The agent must be in the present artifact. */
struct worker_plan worker_plan_make(const struct runtime *runtime, struct str agent);
/* Takes up secrets that have been renewed, unless a reload has removed the agent. */
void worker_plan_renew(struct worker_plan *plan, const struct runtime *runtime, struct str agent);
/* Before each worker starts: checks that the agent's history is where the config says, and keeps
 * other engines out of its folder. *fd holds that lock until it is closed; it is -1, or an earlier
 * lock, which this replaces. */
MUST_USE bool worker_plan_secure_state(const struct worker_plan *plan, int *fd,
                                       struct error *error);

bool worker_plan_equal(const struct worker_plan *a, const struct worker_plan *b);
void worker_plan_release(struct worker_plan *plan);

/* Those of these secrets that are set, and the variables that a worker sees. Borrows the values. */
struct worker_secrets worker_plan_secrets(const struct vault *vault, const struct strs *names,
                                          struct arena *arena);

#endif
