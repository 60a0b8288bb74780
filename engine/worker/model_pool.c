#include "engine/worker/model_pool.h"

#include "engine/core/backoff.h"
#include "engine/core/clock.h"

enum {
    LONGEST_WAIT_MS = 60000, /* a sender is better served by an error than by more */
    SILENT_MODEL_MS = 60000, /* for this long, a model that timed out is tried last */
};

struct pooled_model {
    struct endpoint endpoint;
    int64_t limited_until_ms;
    int64_t suspect_until_ms;
};

struct model_pool {
    VEC(struct pooled_model) models;
};

struct model_pool *model_pool_new(struct arena *arena, const struct manifest *manifest,
                                  const struct worker_secrets *secrets)
{
    struct model_pool *pool = ARENA_NEW(arena, struct model_pool);
    VEC_EACH (model, &manifest->models)
        VEC_PUSH(arena, &pool->models)->endpoint = endpoint_make(arena, model, secrets);
    return pool;
}

void model_search_begin(struct model_search *search, struct model_pool *pool,
                        const struct limits *limits, struct arena *arena)
{
    *search = (struct model_search){.pool = pool, .limits = limits};
    search->states = arena_alloc(arena, pool->models.count, sizeof *search->states);
    VEC_EACH (model, &pool->models) {
        if (model->endpoint.unusable.len)
            model_search_failed(search, arena, &model->endpoint,
                                &(struct failure){FAILURE_UNUSABLE, model->endpoint.unusable, 0});
    }
}

void model_search_failed(struct model_search *search, struct arena *arena,
                         const struct endpoint *endpoint, const struct failure *failure)
{
    struct pooled_model *model = CONTAINER_OF(endpoint, struct pooled_model, endpoint);
    bool may_pass = failure->kind == FAILURE_PASSING || failure->kind == FAILURE_RATE_LIMITED;
    search->states[model - search->pool->models.items] = may_pass ? MODEL_TRIED : MODEL_GIVEN_UP;
    if (may_pass && failure->retry_after_ms)
        model->limited_until_ms = clock_steady_ms() + failure->retry_after_ms + 1;
    if (failure->kind == FAILURE_SILENT)
        model->suspect_until_ms = clock_steady_ms() + SILENT_MODEL_MS;
    if (failure->kind != FAILURE_UNUSABLE || search->failure.kind == FAILURE_NONE)
        search->failure = (struct failure){
            .kind = failure->kind,
            .cause = arena_printf(arena, "%s: %.*s", endpoint->name.ptr, STR_ARG(failure->cause)),
        };
}

/* Of the models in this state, the first that is ready soonest and not under suspicion. */
static struct pooled_model *best_model(const struct model_search *search, bool untried_only)
{
    struct pooled_model *best = NULL;
    int64_t best_rank = INT64_MAX;
    int64_t now = clock_steady_ms();
    VEC_EACH (model, &search->pool->models) {
        unsigned state = search->states[model - search->pool->models.items];
        int64_t wait = model->limited_until_ms - now;
        int64_t rank = wait > 0 ? wait + 1 : model->suspect_until_ms > now;
        bool eligible =
            untried_only ? state == MODEL_UNTRIED && wait <= 0 : state != MODEL_GIVEN_UP;
        if (eligible && rank < best_rank) {
            best = model;
            best_rank = rank;
        }
    }
    return best;
}

const struct endpoint *model_search_next(struct model_search *search, struct arena *arena,
                                         int64_t *wait_ms)
{
    *wait_ms = 0;
    struct pooled_model *model = best_model(search, true);
    if (model)
        return &model->endpoint;
    model = best_model(search, false);
    if (!model)
        return NULL;

    int64_t stated = model->limited_until_ms - clock_steady_ms();
    bool tried = search->states[model - search->pool->models.items] == MODEL_TRIED;
    if (stated > LONGEST_WAIT_MS && !tried)
        model_search_failed(search, arena, &model->endpoint,
                            &(struct failure){FAILURE_RATE_LIMITED, STR("still rate limited"), 0});
    if (stated > LONGEST_WAIT_MS || (tried && search->round >= search->limits->provider_retries))
        return NULL;
    *wait_ms = stated > 0 ? stated : backoff_ms(search->limits->provider_backoff_ms, search->round);
    search->round += tried;
    for (size_t i = 0; tried && i < search->pool->models.count; i++) {
        if (search->states[i] == MODEL_TRIED)
            search->states[i] = MODEL_UNTRIED;
    }
    return &model->endpoint;
}
