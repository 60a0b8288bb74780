#include "engine/gateway/dispatch/dispatcher.h"

#include "engine/gateway/dispatch/ledger.h"
#include "engine/gateway/dispatch/queue.h"
#include "engine/gateway/dispatch/runner.h"
#include "engine/gateway/dispatch/worker_proxy.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

/* Of a turn whose failure may be its own fault, before it stops holding up others. */
enum { DOUBTFUL_TRIES = 8 };

struct agent {
    struct str id;
    struct runner *runner;
    size_t jobs;
    uint64_t answered;
    LIST_ENTRY(agent) siblings;
};

/* It exists while it has jobs. The first is the one that runs. */
struct conversation {
    struct dispatcher *dispatcher;
    struct agent *agent;
    struct str session;
    struct job_queue jobs;
    size_t job_count;
    struct timer retry; /* of the first; made when it is needed */
    unsigned retries;
    int64_t failing_since_ms;
    uint64_t answered_before; /* turns of the agent, by its last try */
};

/* It exists while the sender has jobs. */
struct share {
    struct str sender;
    size_t bytes;
};

struct dispatcher {
    struct runtime *runtime;
    struct workers *workers;
    struct ledger *ledger;
    struct queue *queue;     /* in a cluster */
    struct map agents_by_id; /* those that have had a job */
    LIST_HEAD(, agent) agents;
    struct map conversations;
    struct map shares;
    size_t jobs;
    size_t bytes;
    uint64_t last_job;
};

struct dispatcher *dispatcher_new(struct workers *workers)
{
    struct dispatcher *dispatcher = NEW(struct dispatcher);
    *dispatcher = (struct dispatcher){
        .runtime = workers->runtime, .workers = workers, .ledger = workers->ledger};
    return dispatcher;
}

void dispatcher_share(struct dispatcher *dispatcher, struct queue *queue)
{
    dispatcher->queue = queue;
}

const char *dispatcher_refuses_all(const struct dispatcher *dispatcher)
{
    const struct runtime *runtime = dispatcher->runtime;
    if (runtime->phase != PHASE_RUNNING)
        return "the engine is stopping";
    if (runtime->cluster && cluster_problem(runtime->cluster))
        return cluster_problem(runtime->cluster);
    size_t bytes = dispatcher->queue ? queue_bytes(dispatcher->queue) : dispatcher->bytes;
    if (bytes >= runtime_limits(runtime)->queued_bytes)
        return "too much is waiting (gateway.limits.queued_bytes)";
    return NULL;
}

const char *dispatcher_refuses(const struct dispatcher *dispatcher, const struct job *job)
{
    const struct limits *limits = runtime_limits(dispatcher->runtime);
    const struct agent *agent = map_get(&dispatcher->agents_by_id, job->agent);
    const struct conversation *conversation = map_get(&dispatcher->conversations, job_lane(job));
    if (agent && agent->jobs >= limits->queued_turns)
        return AGENT_IS_FULL;
    if (conversation && conversation->job_count >= limits->conversation_turns)
        return CONVERSATION_IS_FULL;
    return dispatcher_refuses_all(dispatcher);
}

size_t dispatcher_sender_bytes(const struct dispatcher *dispatcher, struct str sender)
{
    const struct share *share = map_get(&dispatcher->shares, sender);
    return share ? share->bytes : 0;
}

static void count_as(struct dispatcher *dispatcher, struct job *job, size_t bytes)
{
    dispatcher->bytes = dispatcher->bytes - job->bytes + bytes;
    job->bytes = bytes;
}

static void charge_sender(struct dispatcher *dispatcher, struct job *job, size_t bytes)
{
    struct share *share = map_get(&dispatcher->shares, job->sender);
    if (!share) {
        share = NEW(struct share);
        share->sender = str_clone(job->sender);
        map_put(&dispatcher->shares, share->sender, share);
    }
    share->bytes = share->bytes - job->sender_bytes + bytes;
    job->sender_bytes = bytes;
    if (share->bytes == 0) {
        map_remove(&dispatcher->shares, share->sender);
        str_free(&share->sender);
        free(share);
    }
}

static void on_retry(void *context)
{
    struct conversation *conversation = context;
    runner_submit(conversation->agent->runner, TAILQ_FIRST(&conversation->jobs));
}

static void retry_after(struct conversation *conversation, int64_t wait_ms)
{
    if (!conversation->retry.event)
        timer_init(&conversation->retry, conversation->dispatcher->runtime->loop, on_retry,
                   conversation);
    timer_start(&conversation->retry, wait_ms);
}

bool dispatcher_is_at_front(const struct job *job)
{
    return job == TAILQ_FIRST(&job->conversation->jobs);
}

static bool is_resting(const struct conversation *conversation)
{
    return conversation->retries && timer_running(&conversation->retry);
}

bool dispatcher_is_resting(const struct job *job)
{
    return is_resting(job->conversation);
}

static void run_if_due(struct job *job)
{
    struct conversation *conversation = job->conversation;
    if (!dispatcher_is_at_front(job))
        return;
    if (job->held) {
        job->on_front(job);
        return;
    }
    conversation->retries = 0;
    runner_submit(conversation->agent->runner, job);
}

void dispatcher_withdraw(struct job *job)
{
    struct conversation *conversation = job->conversation;
    struct dispatcher *dispatcher = conversation->dispatcher;
    bool was_first = job == TAILQ_FIRST(&conversation->jobs);
    TAILQ_REMOVE(&conversation->jobs, job, in_conversation);
    job_leave_chain(job);
    dispatcher->jobs--;
    count_as(dispatcher, job, 0);
    charge_sender(dispatcher, job, 0);
    conversation->agent->jobs--;
    if (--conversation->job_count == 0) {
        map_remove(&dispatcher->conversations, conversation->session);
        timer_release(&conversation->retry);
        str_free(&conversation->session);
        free(conversation);
    } else if (was_first) {
        run_if_due(TAILQ_FIRST(&conversation->jobs));
    }
}

/* While all turns fail it is an outage. Waiting does no harm unless it holds up another, or its
 * tries are paid for. */
static bool outage_may_end(const struct job *job, const struct job_result *result,
                           int64_t waited_ms)
{
    const struct conversation *conversation = job->conversation;
    if (waited_ms >= runtime_limits(conversation->dispatcher->runtime)->outage_wait_ms)
        return false;
    bool is_harmless = conversation->agent->answered == conversation->answered_before &&
                       conversation->job_count == 1 && !result->usage.output;
    return result->prospect == PROSPECT_GOOD ||
           (result->prospect == PROSPECT_DOUBTFUL &&
            (conversation->retries < DOUBTFUL_TRIES || is_harmless));
}

/* Returns whether it will be tried again. */
static bool delay(struct job *job, const struct job_result *result)
{
    struct conversation *conversation = job->conversation;
    const struct limits *limits = runtime_limits(conversation->dispatcher->runtime);
    if (!conversation->retries)
        conversation->failing_since_ms = clock_steady_ms();
    int64_t waited_ms = clock_steady_ms() - conversation->failing_since_ms;
    bool for_store = result->outcome == OUTCOME_STORE_FAILED;
    if (for_store ? waited_ms >= limits->outbox_max_age_ms
                  : !outage_may_end(job, result, waited_ms))
        return false;
    log_error("turn delayed", LOG_STR("agent", job->agent),
              LOG_STR("session", job->request.session), LOG_STR("cause", result->text));
    ledger_tally(conversation->dispatcher->ledger, job->agent)->delays++;
    if (!for_store && waited_ms >= limits->outage_notice_ms && job->on_delayed &&
        !job->is_delayed) {
        job->is_delayed = true;
        job->on_delayed(job);
    }
    job->request.replay = true;
    /* Other nodes go on spending while it waits. */
    ledger_refresh(conversation->dispatcher->ledger);
    conversation->answered_before = conversation->agent->answered;
    retry_after(conversation,
                backoff_ms(for_store ? limits->channel_backoff_ms : limits->provider_backoff_ms,
                           conversation->retries++));
    return true;
}

static void report_ending(struct dispatcher *dispatcher, const struct job *job,
                          const struct job_result *result, int64_t took_ms)
{
    if (job->kind == JOB_TURN)
        ledger_count_turn(dispatcher->ledger, job->agent, result->outcome, took_ms);
    if (outcome_is_failure(result->outcome)) {
        log_error(
            "turn failed", LOG_STR("agent", job->agent), LOG_STR("session", job->request.session),
            LOG_TEXT("outcome", outcome_names[result->outcome]), LOG_STR("cause", result->text));
    } else if (job->kind == JOB_TURN) {
        log_info(
            "turn ended", LOG_STR("agent", job->agent), LOG_STR("session", job->request.session),
            LOG_TEXT("outcome", outcome_names[result->outcome]),
            LOG_INT("tokens", result->usage.input + result->usage.output), LOG_INT("ms", took_ms));
    }
}

void dispatcher_report(struct dispatcher *dispatcher, struct str agent, struct str session,
                       const struct job_result *result)
{
    report_ending(dispatcher, &(struct job){.agent = agent, .request.session = session}, result, 0);
}

static void end_job(struct job *job, const struct job_result *result)
{
    struct conversation *conversation = job->conversation;
    conversation->agent->answered += job->kind == JOB_TURN && outcome_is_reply(result->outcome);
    report_ending(conversation->dispatcher, job, result, clock_steady_ms() - job->submitted_ms);
    dispatcher_withdraw(job);
    job->on_result(job, result);
}

struct str halt_cause(enum outcome outcome)
{
    return outcome == OUTCOME_STOPPED ? STR("the turn was stopped") : STR("the turn is suspended");
}

static void end_halted(struct job *job, struct usage usage)
{
    end_job(job, &(struct job_result){
                     .outcome = job->halt, .text = halt_cause(job->halt), .usage = usage});
}

static void halt(struct job *job, enum outcome outcome)
{
    struct conversation *conversation = job->conversation;
    job->halt = outcome;
    if (job->on_halt)
        job->on_halt(job);
    if (job->worker) {
        worker_proxy_halt(job->worker, job);
        return;
    }
    bool is_due = dispatcher_is_at_front(job) && !job->held;
    if (is_due && is_resting(conversation))
        timer_stop(&conversation->retry);
    else if (is_due)
        runner_withdraw(conversation->agent->runner, job);
    if (!job->unstored)
        end_halted(job, (struct usage){0});
}

static int by_age(const void *a, const void *b)
{
    uint64_t first = (*(struct job *const *)a)->request.job;
    uint64_t second = (*(struct job *const *)b)->request.job;
    return (first > second) - (first < second);
}

struct jobs dispatcher_turns(const struct dispatcher *dispatcher, struct arena *arena)
{
    struct jobs turns = {0};
    size_t cursor = 0;
    for (const struct conversation *each; (each = map_next(&dispatcher->conversations, &cursor));) {
        struct job *job = NULL;
        TAILQ_FOREACH (job, &each->jobs, in_conversation) {
            if (job->kind == JOB_TURN)
                *VEC_PUSH(arena, &turns) = job;
        }
    }
    if (turns.count)
        qsort(turns.items, turns.count, sizeof(struct job *), by_age);
    return turns;
}

static bool is_meant(const struct job *job, const struct halt_order *order)
{
    bool is_named = order->all || str_eq(job->request.turn, order->turn);
    return order->outcome == OUTCOME_STOPPED ? is_named || job_descends_from(job, order->turn)
                                             : is_named && job->halt != OUTCOME_STOPPED;
}

/* Newest first, so that none is started only to be halted. */
struct halt_tally dispatcher_halt(struct dispatcher *dispatcher, const struct halt_order *order)
{
    AUTO(arena_release) struct arena arena = {0};
    struct jobs turns = dispatcher_turns(dispatcher, &arena);
    struct halt_tally tally = {0};
    while (turns.count) {
        struct job *job = turns.items[--turns.count];
        if (!is_meant(job, order))
            continue;
        if (order->outcome == OUTCOME_SUSPENDED && !job->suspendable) {
            tally.unsuspendable++;
        } else {
            tally.halted++;
            halt(job, order->outcome);
        }
    }
    return tally;
}

/* A hand-off is not one, since it goes on when its caller has stopped waiting. */
static struct job *waiting_caller(const struct conversation *conversation)
{
    struct job *job = NULL;
    TAILQ_FOREACH (job, &conversation->jobs, in_conversation) {
        if (!job->patient && !job->held && !job->depth && !dispatcher_is_at_front(job))
            break;
    }
    return job;
}

/* Those behind a turn that waits out an outage would fail as it did, only hours later. */
static void turn_callers_away(const struct conversation *conversation,
                              const struct job_result *cause)
{
    struct claim *claim = TAILQ_FIRST(&conversation->jobs)->claim;
    if (claim)
        claim_turn_callers_away(claim, cause);
    for (struct job *job; (job = waiting_caller(conversation));)
        end_job(job, &(struct job_result){.outcome = cause->outcome, .text = cause->text});
}

static void on_job_done(struct job *job, const struct job_result *result)
{
    if (job->kind == JOB_TURN)
        ledger_count_try(job->conversation->dispatcher->ledger, job->agent, result);
    if (result->outcome == OUTCOME_SUSPENDED)
        job->request.calls_unstarted = result->calls.count;
    if (job->halt)
        end_halted(job, result->usage);
    else if (outcome_is_halt(result->outcome))
        end_job(job, &(struct job_result){.outcome = OUTCOME_UNAVAILABLE,
                                          .text = STR("the worker halted the turn unasked")});
    else if (!job->patient || outcome_is_reply(result->outcome) || !delay(job, result))
        end_job(job, result);
    else if (result->prospect == PROSPECT_GOOD)
        turn_callers_away(job->conversation, result);
}

static struct agent *agent_for(struct dispatcher *dispatcher, struct str id)
{
    struct agent *agent = map_get(&dispatcher->agents_by_id, id);
    if (!agent) {
        agent = NEW(struct agent);
        agent->id = str_clone(id);
        agent->runner = runner_new(dispatcher->workers, agent->id, on_job_done);
        map_put(&dispatcher->agents_by_id, agent->id, agent);
        LIST_INSERT_HEAD(&dispatcher->agents, agent, siblings);
    }
    return agent;
}

static struct conversation *conversation_for(struct dispatcher *dispatcher, const struct job *job)
{
    struct conversation *conversation = map_get(&dispatcher->conversations, job_lane(job));
    if (!conversation) {
        conversation = NEW(struct conversation);
        conversation->dispatcher = dispatcher;
        conversation->agent = agent_for(dispatcher, job->agent);
        conversation->session = str_clone(job_lane(job));
        TAILQ_INIT(&conversation->jobs);
        map_put(&dispatcher->conversations, conversation->session, conversation);
    }
    return conversation;
}

void dispatcher_run(struct dispatcher *dispatcher, struct job *job)
{
    struct conversation *conversation = conversation_for(dispatcher, job);
    job->request.job = ++dispatcher->last_job;
    /* From here on it keeps its place, so the tries that follow are not overtaken. */
    job->request.overtaken = job->request.replay;
    job->conversation = conversation;
    job_join_chain(job);
    job->submitted_ms = clock_steady_ms();
    TAILQ_INSERT_TAIL(&conversation->jobs, job, in_conversation);
    conversation->job_count++;
    conversation->agent->jobs++;
    dispatcher->jobs++;
    count_as(dispatcher, job, job_bytes(&job->request));
    charge_sender(dispatcher, job, job->bytes);
    run_if_due(job);
}

void dispatcher_submit(struct dispatcher *dispatcher, struct job *job)
{
    if (dispatcher->queue)
        queue_submit(dispatcher->queue, job);
    else
        dispatcher_run(dispatcher, job);
}

void dispatcher_release(struct job *job)
{
    count_as(job->conversation->dispatcher, job, job_bytes(&job->request));
    job->held = false;
    run_if_due(job);
}

size_t dispatcher_job_count(const struct dispatcher *dispatcher)
{
    return dispatcher->jobs;
}

bool dispatcher_busy(const struct dispatcher *dispatcher)
{
    size_t cursor = 0;
    for (const struct conversation *each; (each = map_next(&dispatcher->conversations, &cursor));) {
        if (!is_resting(each))
            return true;
    }
    return false;
}

struct agent_load dispatcher_load(const struct dispatcher *dispatcher, struct str agent)
{
    const struct agent *known = map_get(&dispatcher->agents_by_id, agent);
    return known ? (struct agent_load){known->jobs, runner_has_worker(known->runner)}
                 : (struct agent_load){0};
}

void dispatcher_replace_worker(struct dispatcher *dispatcher, struct str agent)
{
    const struct agent *known = map_get(&dispatcher->agents_by_id, agent);
    if (known)
        runner_replace_worker(known->runner);
}

static void remove_agent(struct dispatcher *dispatcher, struct agent *agent)
{
    runner_free(agent->runner);
    map_remove(&dispatcher->agents_by_id, agent->id);
    LIST_REMOVE(agent, siblings);
    str_free(&agent->id);
    free(agent);
}

void dispatcher_reload(struct dispatcher *dispatcher)
{
    const struct artifact *artifact = dispatcher->runtime->deployment->artifact;
    for (struct agent *agent = LIST_FIRST(&dispatcher->agents), *next; agent; agent = next) {
        next = LIST_NEXT(agent, siblings);
        if (artifact_find_agent(artifact, agent->id) != NO_AGENT) {
            runner_reload(agent->runner);
        } else if (agent->jobs == 0) {
            remove_agent(dispatcher, agent);
        }
    }
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    if (!dispatcher)
        return;
    /* Jobs that wait are let go first, so that each reaches its runner and is failed there. */
    size_t cursor = 0;
    for (struct conversation *each; (each = map_next(&dispatcher->conversations, &cursor));) {
        struct job *job = TAILQ_FIRST(&each->jobs);
        if (each->retry.event && timer_running(&each->retry))
            runner_submit(each->agent->runner, job);
        TAILQ_FOREACH (job, &each->jobs, in_conversation) {
            if (job->held)
                dispatcher_release(job);
        }
    }
    for (struct agent *agent = LIST_FIRST(&dispatcher->agents), *next; agent; agent = next) {
        next = LIST_NEXT(agent, siblings);
        remove_agent(dispatcher, agent);
    }
    map_release(&dispatcher->agents_by_id);
    map_release(&dispatcher->conversations);
    map_release(&dispatcher->shares);
    free(dispatcher);
}
