#include "engine/memory/indexer.h"

#include "engine/memory/progress.h"
#include "engine/memory/vector_index.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"

#include <stdlib.h>

/* Self-hosted servers often refuse a larger batch. */
enum { BATCH_TEXTS = 32, REPORT_MS = 500 };

RECORD(indexer_plan, FIELD(indexer_plan, agent), FIELD(indexer_plan, scopes),
       FIELD_RECORD(indexer_plan, embedder, embedder), FIELD(indexer_plan, timeout_ms),
       FIELD(indexer_plan, backoff_ms));

/* One time round. It has its own copy of all that the thread reads. */
struct step {
    struct background_task task;
    struct indexer *indexer;
    struct arena arena;
    struct indexer_plan plan;
    uint64_t generation;
    bool adopts;
    size_t batch_texts;
    struct strs answered; /* hashes, and what the provider gave for them */
    struct str answer;
    int64_t refused_entry;
    struct error problem; /* the provider's, as last known */

    struct wanted wanted;
    bool more_files;
    bool failed;
};

struct indexer {
    struct workshop *workshop;
    struct buf plan;        /* encoded; empty while it is paused */
    uint64_t generation;    /* of the plan */
    struct step *step;      /* that is on the thread, or whose texts are with the provider */
    struct http_call *call; /* in that second case */
    struct timer retry;
    struct error problem;
    size_t batch_texts;
    int64_t busy_since_ms;
    unsigned failures;
    bool adopted;
    bool woken; /* during the step */
    bool behind;

    /* The thread's. */
    bool reported_problem;
    int64_t reported_ms;
    int64_t reported_changes;
};

static void report(struct indexer *indexer, const struct step *step, const struct space *space)
{
    struct collection *collection = &indexer->workshop->collection;
    int64_t changes = collection_int(collection, "SELECT total_changes() + 1", NULL);
    bool has_problem = step->problem.message[0];
    bool goes_on = step->more_files || step->wanted.more;
    if (has_problem == indexer->reported_problem &&
        (changes == indexer->reported_changes ||
         (goes_on && clock_steady_ms() < indexer->reported_ms + REPORT_MS)))
        return;
    AUTO(arena_release) struct arena arena = {0};
    struct progress progress = {
        .model = step->plan.embedder.identity,
        .entries = collection_int(
            collection, "SELECT count(*) FROM entries WHERE ?1 = '[]' OR scope IN " SQL_LIST("?1"),
            SQL_ARGS(SQL_STR(collection_list(&arena, &step->plan.scopes)))),
        .embedded = collection_int(collection, "SELECT count(entry) FROM slots WHERE space = ?",
                                   SQL_ARGS(SQL_INT(space->id))),
        .problem = str_from(step->problem.message),
    };
    progress_write(collection->folder, step->plan.agent, &progress);
    indexer->reported_ms = clock_steady_ms();
    indexer->reported_changes = changes;
    indexer->reported_problem = has_problem;
}

static void store_answer(struct step *step, struct collection *collection, struct space *space)
{
    struct strs vectors;
    step->failed =
        !embedder_read(step->answer, step->answered.count, &step->arena, &vectors, &step->problem);
    if (step->failed)
        return;
    step->problem.message[0] = '\0';
    for (size_t i = 0; i < vectors.count; i++)
        space_cache(collection, space, step->answered.items[i], vectors.items[i]);
}

static void work(struct background_task *task)
{
    struct step *step = CONTAINER_OF(task, struct step, task);
    struct workshop *workshop = step->indexer->workshop;
    struct collection *collection = &workshop->collection;
    const struct indexer_plan *plan = &step->plan;
    if (step->adopts && plan->embedder.identity.len)
        space_adopt(collection, plan->agent, plan->embedder.identity);
    struct space space = space_of_model(collection, plan->agent, plan->embedder.identity);
    if (space.id && step->answered.count)
        store_answer(step, collection, &space);
    if (space.id && step->refused_entry)
        space_pass(collection, &space, step->refused_entry);
    step->more_files = documents_index_some(&workshop->documents, collection);
    if (!step->more_files && collection_int(collection, "SELECT 1 FROM orphans", NULL)) {
        collection_begin(collection);
        collection_sweep(collection);
    }
    if (space.id) {
        step->wanted =
            space_wanted(collection, &space, &plan->scopes, step->batch_texts, &step->arena);
        vector_index_refresh(collection, &space);
    }
    report(step->indexer, step, &space);
    if (!collection_finish(collection, &step->problem)) {
        step->failed = true;
        step->adopts = step->more_files = step->wanted.more = false;
    }
}

static void on_step_done(struct background_task *task);

static struct step *step_new(struct indexer *indexer)
{
    struct step *step = NEW(struct step);
    *step = (struct step){
        .task = {.work = work, .done = on_step_done},
        .indexer = indexer,
        .generation = indexer->generation,
        .adopts = !indexer->adopted,
        .batch_texts = indexer->batch_texts,
        .problem = indexer->problem,
    };
    if (!record_decode(arena_copy(&step->arena, buf_str(&indexer->plan)), &indexer_plan_record,
                       &step->arena, &step->plan))
        abort(); /* it was encoded here */
    return step;
}

static void drop_step(struct indexer *indexer)
{
    if (indexer->step)
        arena_release(&indexer->step->arena);
    free(indexer->step);
    indexer->step = NULL;
}

static void start(struct indexer *indexer, struct step *step)
{
    drop_step(indexer);
    indexer->step = step;
    indexer->woken = false;
    if (!indexer->busy_since_ms)
        indexer->busy_since_ms = clock_steady_ms();
    background_run(indexer->workshop->background, &step->task);
}

static void put_off(struct indexer *indexer, const struct step *step, const struct error *problem)
{
    if (!indexer->failures)
        log_warning("memory cannot be embedded for now", LOG_STR("agent", step->plan.agent),
                    LOG_TEXT("cause", problem->message));
    indexer->problem = *problem;
    timer_start(&indexer->retry, backoff_ms(step->plan.backoff_ms, indexer->failures++));
}

/* The provider objects to what was sent, so the same would fail again. */
static bool is_refusal(long status)
{
    return status == 400 || status == 413 || status == 422;
}

/* A refused batch is halved until the text at fault is alone, and that one is passed over. */
static void on_answer(void *context, UNUSED struct http_call *call,
                      const struct http_result *result)
{
    struct indexer *indexer = context;
    const struct step *asked = indexer->step;
    size_t count = asked->wanted.texts.count;
    struct error error;
    indexer->call = NULL;
    bool ok = embedder_check(&asked->plan.embedder, result, &error);
    bool refused = !ok && is_refusal(result->status);
    if (refused && count > 1)
        indexer->batch_texts = count / 2;
    else if (ok)
        indexer->batch_texts = size_min(2 * indexer->batch_texts, BATCH_TEXTS);
    else
        put_off(indexer, asked, &error);

    struct step *step = step_new(indexer);
    step->refused_entry = refused && count == 1 ? asked->wanted.last_entry : 0;
    if (ok) {
        step->answer = arena_copy(&step->arena, result->body);
        VEC_EACH (hash, &asked->wanted.hashes)
            strs_push(&step->arena, &step->answered, arena_copy(&step->arena, *hash));
    }
    start(indexer, step);
}

static void ask(struct indexer *indexer, struct step *step)
{
    struct http_spec spec =
        embedder_request(&step->plan.embedder, &step->wanted.texts, &step->arena);
    spec.silence_ms = step->plan.timeout_ms;
    spec.on_done = on_answer;
    spec.context = indexer;
    indexer->call = http_call_start(indexer->workshop->http, &spec);
}

static void take_outcome(struct indexer *indexer, const struct step *step)
{
    indexer->adopted = indexer->adopted || step->adopts;
    indexer->problem = step->problem;
    indexer->behind = step->failed || step->more_files || step->wanted.texts.count;
    if (step->failed)
        put_off(indexer, step, &step->problem);
    else if (step->answered.count)
        indexer->failures = 0;
}

static void on_step_done(struct background_task *task)
{
    struct step *step = CONTAINER_OF(task, struct step, task);
    struct indexer *indexer = step->indexer;
    bool current = step->generation == indexer->generation;
    if (current)
        take_outcome(indexer, step);
    bool has_texts = step->wanted.texts.count;
    /* Files come first: all of them can be found by keyword long before any could be embedded. */
    if (current && has_texts && !step->more_files && !timer_running(&indexer->retry)) {
        ask(indexer, step);
    } else if (indexer->plan.len &&
               (indexer->woken || step->more_files || (step->wanted.more && !has_texts))) {
        start(indexer, step_new(indexer));
    } else {
        drop_step(indexer);
        indexer->busy_since_ms = 0;
        indexer->workshop->on_rest(indexer->workshop);
    }
}

static void look_for_work(void *context)
{
    struct indexer *indexer = context;
    if (indexer->step)
        indexer->woken = true;
    else
        start(indexer, step_new(indexer));
}

void indexer_pause(struct indexer *indexer)
{
    buf_truncate(&indexer->plan, 0);
    indexer->generation++;
    indexer->adopted = false;
    indexer->behind = true;
    indexer->failures = 0;
    indexer->problem.message[0] = '\0';
    indexer->batch_texts = BATCH_TEXTS;
    timer_stop(&indexer->retry);
    if (indexer->call) {
        http_call_cancel(indexer->call);
        indexer->call = NULL;
        indexer->busy_since_ms = 0;
        drop_step(indexer);
    }
}

void indexer_wake(struct indexer *indexer, const struct indexer_plan *plan)
{
    AUTO(buf_release) struct buf encoded = {0};
    record_encode(&encoded, &indexer_plan_record, plan);
    if (!str_eq(buf_str(&encoded), buf_str(&indexer->plan))) {
        indexer_pause(indexer);
        buf_add(&indexer->plan, buf_str(&encoded));
    }
    look_for_work(indexer);
}

int64_t indexer_busy_since(const struct indexer *indexer)
{
    return indexer->busy_since_ms;
}

bool indexer_behind(const struct indexer *indexer)
{
    return indexer->behind;
}

struct indexer *indexer_new(struct workshop *workshop)
{
    struct indexer *indexer = NEW(struct indexer);
    indexer->workshop = workshop;
    timer_init(&indexer->retry, workshop->loop, look_for_work, indexer);
    return indexer;
}

void indexer_free(struct indexer *indexer)
{
    timer_release(&indexer->retry);
    buf_release(&indexer->plan);
    free(indexer);
}
