/* Has an embedding model turn one word into a vector. */
#include "engine/cli/doctor/trial.h"

#include "engine/gateway/dispatch/worker_plan.h"
#include "engine/memory/embedder.h"
#include "stdlib/base/json_reader.h"

#define WORD "door"
enum { MOST_TOKENS = 8 };

struct embedding_trial {
    struct trial trial;
    struct embedder embedder;
};

static void plan(struct live *live, const struct manifest *manifest)
{
    const struct embeddings *settings = &manifest->memory.embeddings;
    if (!settings->provider.len)
        return;
    AUTO(arena_release) struct arena arena = {0};
    struct worker_secrets secrets =
        worker_plan_secrets(live->examination->deployment->vault, &manifest->secrets, &arena);
    struct embedder embedder = embedder_make(&arena, settings, &secrets);
    if (embedder.unusable.len || trial_find(live, &embedding_trials, &embedder_record, &embedder))
        return;

    struct embedding_trial *trial = ARENA_NEW(live->arena, struct embedding_trial);
    struct str name = ARENA_CONCAT(live->arena, settings->provider, STR("/"), settings->model);
    trial->trial = (struct trial){.kind = &embedding_trials, .subject = name};
    record_clone(&embedder_record, &embedder, live->arena, &trial->embedder);
    trial_add(live, &trial->trial, &embedder_record, &embedder);

    struct bill *bill = &live->bill;
    bill->expected.calls++;
    bill->expected.tokens++;
    bill->most.calls++;
    bill->most.tokens += MOST_TOKENS;
    bill_add_unpriced(bill, live->arena, name);
}

static uint64_t tokens_in(struct str answer)
{
    struct error not_json;
    AUTO(json_release) struct json_object *document = json_parse(answer, &not_json);
    int64_t tokens = json_get_int(json_get(document, "usage"), "total_tokens", 0);
    return tokens > 0 ? (uint64_t)tokens : 0;
}

static void on_done(void *context, UNUSED struct http_call *call, const struct http_result *result)
{
    struct embedding_trial *trial = context;
    AUTO(arena_release) struct arena arena = {0};
    struct strs vectors;
    struct error error;
    trial->trial.call = NULL;
    trial->trial.live->bill.spent.tokens += tokens_in(result->body);
    if (embedder_check(&trial->embedder, result, &error) &&
        embedder_read(result->body, 1, &arena, &vectors, &error))
        trial_end(&trial->trial, VERDICT_OK, "it gave a vector of %zu dimensions",
                  vectors.items[0].len / sizeof(float));
    else
        trial_end(&trial->trial, VERDICT_PROBLEM, "%s (memory is searched by keyword alone)",
                  error.message);
}

static void start(struct trial *base)
{
    struct embedding_trial *trial = CONTAINER_OF(base, struct embedding_trial, trial);
    const struct live *live = base->live;
    struct str word = STR(WORD);
    struct http_spec spec =
        embedder_request(&trial->embedder, &(struct strs){&word, 1, 1}, live->arena);
    spec.silence_ms = live->examination->deployment->settings->limits.provider_timeout_ms;
    spec.on_done = on_done;
    spec.context = trial;
    base->call = http_call_start(live->http, &spec);
}

const struct trial_kind embedding_trials = {
    .check = "embeddings", .plan_for_agent = plan, .start = start};
