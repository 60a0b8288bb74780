/* Which of an agent's models to call next. Each is tried in order; when all have failed, those
 * whose failure may pass are tried again after a wait. What one turn learns of a model, a stated
 * rate limit or a time-out, spares the others; nothing else is held against it. */
#ifndef OCL_WORKER_MODEL_POOL_H
#define OCL_WORKER_MODEL_POOL_H

#include "engine/providers/completion.h"
#include "stdlib/artifact/limits.h"
#include "stdlib/artifact/manifest.h"

struct model_pool;

struct model_pool *model_pool_new(struct arena *arena, const struct manifest *manifest,
                                  const struct worker_secrets *secrets);

/* Whether a usable model before this one has a window of more than so many tokens. */
bool model_pool_has_larger(const struct model_pool *pool, const struct endpoint *endpoint,
                           uint32_t tokens);

/* One search for an answer. */
struct model_search {
    struct model_pool *pool;
    const struct limits *limits;
    struct model_try {
        enum { MODEL_UNTRIED, MODEL_TRIED, MODEL_GIVEN_UP } state;
        struct failure failure; /* its last */
    } * tries;
    uint32_t round;
};

void model_search_begin(struct model_search *search, struct model_pool *pool,
                        const struct limits *limits, struct arena *arena);

/* The model to call after *wait_ms, or NULL when none is left. */
struct endpoint *model_search_next(struct model_search *search, struct arena *arena,
                                   int64_t *wait_ms);

void model_search_failed(struct model_search *search, struct arena *arena,
                         const struct endpoint *endpoint, const struct failure *failure);

/* Why it found none: the first failure that waiting may cure, or else that of the first model that
 * was called. Its cause names every model's. */
struct failure model_search_failure(const struct model_search *search, struct arena *arena);

#endif
