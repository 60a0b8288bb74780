#include "engine/worker/model_pool.h"

#include "engine/os/clock.h"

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

bool model_pool_has_larger(const struct model_pool *pool, const struct endpoint *endpoint,
                           uint32_t tokens)
{
    for (const struct pooled_model *each = pool->models.items; &each->endpoint != endpoint;
         each++) {
        if (!each->endpoint.unusable.len && each->endpoint.model.context_window > tokens)
            return true;
    }
    return false;
}

static struct model_try *try_of(const struct model_search *search, const struct pooled_model *model)
{
    return &search->tries[model - search->pool->models.items];
}

void model_search_begin(struct model_search *search, struct model_pool *pool,
                        const struct limits *limits, struct arena *arena)
{
    *search = (struct model_search){.pool = pool, .limits = limits};
    search->tries = ARENA_ARRAY(arena, struct model_try, pool->models.count);
    VEC_EACH (model, &pool->models) {
        if (model->endpoint.unusable.len)
            model_search_failed(
                search, arena, &model->endpoint,
                &(struct failure){FAILURE_UNUSABLE, .cause = model->endpoint.unusable});
    }
}

/* Whatever one key's trouble, the model is ready when the first that is only rate limited is. */
static struct failure with_other_keys(const struct endpoint *endpoint, struct failure failure)
{
    const struct endpoint_key *key = endpoint_key(endpoint);
    int64_t rest_ms = key && key->is_rate_limited ? key->resting_until_ms - clock_steady_ms() : 0;
    if (rest_ms > 0 && failure_is_of_key(&failure))
        return (struct failure){FAILURE_RATE_LIMITED, failure.status, .retry_after_ms = rest_ms};
    return failure;
}

void model_search_failed(struct model_search *search, struct arena *arena,
                         const struct endpoint *endpoint, const struct failure *failure)
{
    struct pooled_model *model = CONTAINER_OF(endpoint, struct pooled_model, endpoint);
    struct model_try *try = try_of(search, model);
    try->failure = with_other_keys(endpoint, *failure);
    try->failure.cause = ARENA_CONCAT(arena, endpoint->name, STR(": "), failure->cause);
    bool may_pass = failure_may_pass(&try->failure) && failure->kind != FAILURE_SILENT;
    try->state = may_pass ? MODEL_TRIED : MODEL_GIVEN_UP;
    if (may_pass && try->failure.retry_after_ms)
        model->limited_until_ms = clock_steady_ms() + try->failure.retry_after_ms + 1;
    if (failure->kind == FAILURE_SILENT)
        model->suspect_until_ms = clock_steady_ms() + SILENT_MODEL_MS;
}

static unsigned weight_of(const struct failure *failure)
{
    if (failure_may_pass(failure))
        return 3;
    return failure->kind == FAILURE_NONE ? 0 : failure->kind == FAILURE_UNUSABLE ? 1 : 2;
}

struct failure model_search_failure(const struct model_search *search, struct arena *arena)
{
    struct failure found = {0};
    struct strs causes = {0};
    VEC_EACH (model, &search->pool->models) {
        const struct failure *failure = &try_of(search, model)->failure;
        if (weight_of(failure) > weight_of(&found))
            found = *failure;
        if (failure->kind != FAILURE_NONE)
            strs_push(arena, &causes, failure->cause);
    }
    found.cause = strs_join(arena, &causes, STR("; "));
    return found;
}

/* Of the models in this state, the first that is ready soonest and not under suspicion. */
static struct pooled_model *best_model(const struct model_search *search, bool untried_only)
{
    struct pooled_model *best = NULL;
    int64_t best_rank = INT64_MAX;
    int64_t now = clock_steady_ms();
    VEC_EACH (model, &search->pool->models) {
        unsigned state = try_of(search, model)->state;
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

struct endpoint *model_search_next(struct model_search *search, struct arena *arena,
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
    bool tried = try_of(search, model)->state == MODEL_TRIED;
    if (stated > LONGEST_WAIT_MS && !tried)
        model_search_failed(
            search, arena, &model->endpoint,
            &(struct failure){FAILURE_RATE_LIMITED, .cause = STR("still rate limited")});
    if (stated > LONGEST_WAIT_MS || (tried && search->round >= search->limits->provider_retries))
        return NULL;
    *wait_ms = stated > 0 ? stated : backoff_ms(search->limits->provider_backoff_ms, search->round);
    search->round += tried;
    for (size_t i = 0; tried && i < search->pool->models.count; i++) {
        if (search->tries[i].state == MODEL_TRIED)
            search->tries[i].state = MODEL_UNTRIED;
    }
    return &model->endpoint;
}
