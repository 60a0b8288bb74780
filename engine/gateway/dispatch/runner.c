#include "engine/gateway/dispatch/runner.h"

#include "engine/gateway/dispatch/ledger.h"
#include "engine/gateway/dispatch/worker_proxy.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/file.h"

#include <stdlib.h>

enum {
    LOCKED_RETRY_MS = 50,
    MOST_CRASHES = 3, /* that a job may see */
    MOST_ALONE = 8,   /* workers at once that have one suspect each */
};

struct worker_entry {
    struct worker_proxy *proxy;
    struct runner *runner;
    bool has_suspect;
    LIST_ENTRY(worker_entry) siblings;
};

struct runner {
    struct workers *shared;
    struct str agent;
    runner_job_done *done;
    struct worker_plan plan;
    uint64_t daily_tokens; /* 0 for no cap */
    int state_lock_fd;
    struct job_queue waiting;
    /* Jobs for another turn. They do not wait for a free place, as that turn may be holding it. */
    struct job_queue handoffs;
    struct job_queue suspects; /* those that have one try left */
    size_t running;
    size_t running_alone;
    LIST_HEAD(, worker_entry) workers;
    struct worker_entry *current; /* the one that takes new jobs, or NULL */
    struct timer dispatch;
    struct timer backoff;
    struct timer idle;
    unsigned failures; /* of workers, in a row */
};

static struct job_queue *queue_for(struct runner *runner, const struct job *job)
{
    if (job->crashes == MOST_CRASHES - 1)
        return &runner->suspects;
    return job->depth ? &runner->handoffs : &runner->waiting;
}

static bool has_waiting(const struct runner *runner)
{
    return !TAILQ_EMPTY(&runner->waiting) || !TAILQ_EMPTY(&runner->handoffs) ||
           !TAILQ_EMPTY(&runner->suspects);
}

static struct job *next_due(const struct runner *runner)
{
    bool has_place = runner->running < runner->plan.concurrent_turns;
    struct job *suspect = timer_running(&runner->backoff) ? NULL : TAILQ_FIRST(&runner->suspects);
    for (; suspect; suspect = TAILQ_NEXT(suspect, in_runner)) {
        if (suspect->depth || (has_place && runner->running_alone < MOST_ALONE))
            return suspect;
    }
    if (!TAILQ_EMPTY(&runner->handoffs))
        return TAILQ_FIRST(&runner->handoffs);
    return has_place ? TAILQ_FIRST(&runner->waiting) : NULL;
}

static void fail(struct runner *runner, struct job *job, enum outcome outcome, struct str cause)
{
    runner->done(job, &(struct job_result){.outcome = outcome, .text = cause});
}

static void fail_all(struct runner *runner, struct job_queue *jobs, enum outcome outcome,
                     struct str cause)
{
    for (struct job *job; (job = TAILQ_FIRST(jobs));) {
        TAILQ_REMOVE(jobs, job, in_runner);
        fail(runner, job, outcome, cause);
    }
}

static void fail_waiting(struct runner *runner, struct str cause)
{
    while (has_waiting(runner)) {
        fail_all(runner, &runner->suspects, OUTCOME_UNAVAILABLE, cause);
        fail_all(runner, &runner->handoffs, OUTCOME_UNAVAILABLE, cause);
        fail_all(runner, &runner->waiting, OUTCOME_UNAVAILABLE, cause);
    }
}

/* Lets the worker go, and appends its unfinished jobs to orphans. */
static void dismiss(struct worker_entry *worker, struct job_queue *orphans)
{
    struct runner *runner = worker->runner;
    if (runner->current == worker)
        runner->current = NULL;
    runner->running -= worker_proxy_job_count(worker->proxy);
    runner->running_alone -= worker->has_suspect;
    worker_proxy_close(worker->proxy, orphans);
    LIST_REMOVE(worker, siblings);
    free(worker);
}

static void retire_if_idle(struct worker_entry *worker, const char *reason)
{
    if (worker_proxy_job_count(worker->proxy) == 0) {
        log_info("worker stopped", LOG_STR("agent", worker->runner->agent),
                 LOG_TEXT("reason", reason));
        dismiss(worker, NULL);
    }
}

static void on_idle(void *context)
{
    struct runner *runner = context;
    if (runner->current)
        retire_if_idle(runner->current, "idle");
}

static void on_result(void *context, struct job *job, const struct job_result *result)
{
    struct worker_entry *worker = context;
    struct runner *runner = worker->runner;
    runner->running--;
    runner->failures = 0;
    runner->done(job, result);
    if (worker != runner->current)
        retire_if_idle(worker, worker->has_suspect ? "its one turn is done" : "replaced");
    else if (worker_proxy_job_count(worker->proxy) == 0)
        timer_start(&runner->idle, runtime_limits(runner->shared->runtime)->worker_idle_ms);
    if (has_waiting(runner))
        timer_soon(&runner->dispatch);
}

static int64_t back_off(struct runner *runner)
{
    int64_t wait =
        backoff_ms(runtime_limits(runner->shared->runtime)->worker_backoff_ms, runner->failures++);
    timer_start(&runner->backoff, wait);
    return wait;
}

static void on_lost(void *context, const char *how, struct str start_failure)
{
    struct worker_entry *worker = context;
    struct runner *runner = worker->runner;
    AUTO(str_free) struct str cause = str_clone(start_failure);
    struct job_queue orphans = TAILQ_HEAD_INITIALIZER(orphans);
    dismiss(worker, &orphans);
    /* It could not open its folders or its store. Jobs are told why at once, and the next tries
     * again. */
    if (cause.len) {
        fail_all(runner, &orphans, OUTCOME_STORE_FAILED, cause);
        timer_soon(&runner->dispatch);
        return;
    }
    ledger_tally(runner->shared->ledger, runner->agent)->workers_lost++;
    log_error("worker lost", LOG_STR("agent", runner->agent), LOG_TEXT("reason", how),
              LOG_INT("restart_ms", back_off(runner)));
    for (struct job *job; (job = TAILQ_LAST(&orphans, job_queue));) {
        TAILQ_REMOVE(&orphans, job, in_runner);
        job->request.replay = true;
        if (job->halt || ++job->crashes >= MOST_CRASHES ||
            (job->streamed && job->request.streaming == STREAMING_APPEND_ONLY))
            fail(runner, job, OUTCOME_UNAVAILABLE, STR("the agent's worker crashed"));
        else
            TAILQ_INSERT_HEAD(queue_for(runner, job), job, in_runner);
    }
}

static struct worker_entry *spawn_worker(struct runner *runner, struct error *error)
{
    struct worker_entry *worker = NEW(struct worker_entry);
    worker->runner = runner;
    worker_plan_renew(&runner->plan, runner->shared->runtime, runner->agent);
    worker->proxy =
        worker_proxy_start(runner->shared, runner->agent, &runner->plan,
                           &(struct worker_proxy_hooks){on_result, on_lost, worker}, error);
    if (!worker->proxy) {
        free(worker);
        return NULL;
    }
    LIST_INSERT_HEAD(&runner->workers, worker, siblings);
    return worker;
}

/* NULL if the jobs go on waiting, or have been failed. */
static struct worker_entry *start_worker(struct runner *runner, const struct job *first)
{
    struct error error;
    /* The command that has the lock is still waiting for a turn, which may wait for its handoff. */
    bool is_awaited =
        runner_has_worker(runner) && (first->depth || !TAILQ_EMPTY(&runner->handoffs));
    if (!is_awaited && placement_is_locked(&runner->plan.placement)) {
        timer_start(&runner->backoff, LOCKED_RETRY_MS);
        return NULL;
    }
    bool is_secured = worker_plan_secure_state(&runner->plan, &runner->state_lock_fd, &error);
    struct worker_entry *worker = is_secured ? spawn_worker(runner, &error) : NULL;
    if (!is_secured)
        fail_all(runner, &runner->waiting, OUTCOME_STORE_FAILED, str_from(error.message));
    if (!worker)
        fail_waiting(runner, str_from(error.message));
    return worker;
}

/* NULL as above. */
static struct worker_entry *worker_for(struct runner *runner, const struct job *job)
{
    if (queue_for(runner, job) != &runner->suspects) {
        if (!runner->current && !timer_running(&runner->backoff))
            runner->current = start_worker(runner, job);
        return runner->current;
    }
    struct worker_entry *worker = start_worker(runner, job);
    if (worker) {
        worker->has_suspect = true;
        runner->running_alone++;
    }
    return worker;
}

static void refuse(struct runner *runner, struct job *job, enum outcome outcome, struct str cause)
{
    TAILQ_REMOVE(queue_for(runner, job), job, in_runner);
    fail(runner, job, outcome, cause);
}

/* False if it has failed the job. Only the worker can tell whether a replay has begun. */
static bool check_budget(struct runner *runner, struct job *job)
{
    job->request.over_budget = false;
    if (job->kind != JOB_TURN || !runner->daily_tokens)
        return true;
    uint64_t spent;
    struct error error;
    if (!ledger_spent(runner->shared->ledger, runner->agent, &spent, &error)) {
        refuse(runner, job, OUTCOME_STORE_FAILED, str_from(error.message));
        return false;
    }
    job->request.over_budget = spent >= runner->daily_tokens;
    if (!job->request.over_budget || job->request.replay)
        return true;
    refuse(runner, job, OUTCOME_OVER_BUDGET, STR(OVER_BUDGET_CAUSE));
    return false;
}

static void dispatch(void *context)
{
    struct runner *runner = context;
    for (struct job *job; (job = next_due(runner));) {
        if (!check_budget(runner, job))
            continue;
        const struct worker_entry *worker = worker_for(runner, job);
        if (!worker)
            return;
        TAILQ_REMOVE(queue_for(runner, job), job, in_runner);
        runner->running++;
        worker_proxy_send(worker->proxy, job);
    }
}

void runner_submit(struct runner *runner, struct job *job)
{
    TAILQ_INSERT_TAIL(queue_for(runner, job), job, in_runner);
    timer_soon(&runner->dispatch);
}

void runner_withdraw(struct runner *runner, struct job *job)
{
    TAILQ_REMOVE(queue_for(runner, job), job, in_runner);
}

static void make_plan(struct runner *runner)
{
    const struct artifact *artifact = runner->shared->runtime->deployment->artifact;
    AUTO(arena_release) struct arena arena = {0};
    uint32_t agent = artifact_find_agent(artifact, runner->agent);
    runner->daily_tokens = artifact_manifest(artifact, agent, &arena)->daily_tokens;
    runner->plan = worker_plan_make(runner->shared->runtime, runner->agent);
}

struct runner *runner_new(struct workers *workers, struct str agent, runner_job_done *done)
{
    const struct runtime *runtime = workers->runtime;
    struct runner *runner = NEW(struct runner);
    *runner = (struct runner){.shared = workers, .agent = agent, .done = done, .state_lock_fd = -1};
    make_plan(runner);
    TAILQ_INIT(&runner->waiting);
    TAILQ_INIT(&runner->handoffs);
    TAILQ_INIT(&runner->suspects);
    timer_init(&runner->dispatch, runtime->loop, dispatch, runner);
    timer_init(&runner->backoff, runtime->loop, dispatch, runner);
    timer_init(&runner->idle, runtime->loop, on_idle, runner);
    return runner;
}

bool runner_has_worker(const struct runner *runner)
{
    return !LIST_EMPTY(&runner->workers);
}

void runner_reload(struct runner *runner)
{
    AUTO(worker_plan_release) struct worker_plan old = runner->plan;
    make_plan(runner);
    if (!worker_plan_equal(&old, &runner->plan))
        runner_replace_worker(runner);
}

void runner_replace_worker(struct runner *runner)
{
    struct worker_entry *outdated = runner->current;
    runner->current = NULL;
    runner->failures = 0;
    timer_stop(&runner->backoff);
    timer_soon(&runner->dispatch);
    if (outdated)
        retire_if_idle(outdated, "replaced");
}

void runner_free(struct runner *runner)
{
    for (struct worker_entry *worker = LIST_FIRST(&runner->workers), *next; worker; worker = next) {
        next = LIST_NEXT(worker, siblings);
        dismiss(worker, &runner->waiting);
    }
    fail_waiting(runner, STR("the engine is stopping"));
    timer_release(&runner->dispatch);
    timer_release(&runner->backoff);
    timer_release(&runner->idle);
    worker_plan_release(&runner->plan);
    fd_close(&runner->state_lock_fd);
    free(runner);
}
