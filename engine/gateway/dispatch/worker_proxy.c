#include "engine/gateway/dispatch/worker_proxy.h"

#include "engine/os/log.h"
#include "engine/sessions/relay.h"
#include "engine/state/cluster/cluster.h"
#include "engine/wire/link.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

/* A busy worker is asked so many times, within its time to respond, before it counts as hung. */
enum { PINGS_BEFORE_KILL = 2 };

struct worker_proxy {
    struct workers *workers;
    uint64_t id;
    struct link *link;
    struct worker_proxy_hooks hooks;
    struct job_queue jobs;
    struct map jobs_by_number;

    struct backend *redis; /* bound to this worker's agent; NULL if it has a store of its own */
    bool fences;           /* that is the cluster's, which has the tickets too */
    struct timer watchdog;
    unsigned unanswered_pings;
    bool hung;
};

static void watch(struct worker_proxy *proxy)
{
    timer_start(&proxy->watchdog,
                runtime_limits(proxy->workers->runtime)->worker_hang_ms / PINGS_BEFORE_KILL);
}

/* Its jobs move on only once its socket closes, which shows that it can store nothing more. */
static void on_watchdog(void *context)
{
    struct worker_proxy *proxy = context;
    if (TAILQ_EMPTY(&proxy->jobs))
        return;
    if (proxy->unanswered_pings++ < PINGS_BEFORE_KILL) {
        LINK_SEND(proxy->link, ping, &(struct ping){0});
        watch(proxy);
    } else {
        proxy->hung = true;
        spawner_kill(proxy->workers->spawner, proxy->id);
    }
}

static struct job *find_job(struct worker_proxy *proxy, uint64_t number)
{
    return map_get(&proxy->jobs_by_number, map_number_key(&number));
}

static void on_ping(void *context, UNUSED const void *message)
{
    struct worker_proxy *proxy = context;
    proxy->unanswered_pings = 0;
}

static void on_delta(void *proxy, const void *message)
{
    const struct turn_delta *delta = message;
    struct job *job = find_job(proxy, delta->job);
    if (!job || job->request.streaming == STREAMING_OFF)
        return;
    /* A job that is sent again starts its text again. */
    bool restarts = job->crashes && !job->streamed;
    job->streamed = true;
    job->on_delta(job, &(struct turn_delta){delta->job, delta->retract || restarts, delta->text});
}

static void on_result(void *context, const void *message)
{
    struct worker_proxy *proxy = context;
    const struct job_result *result = message;
    struct job *job = find_job(proxy, result->job);
    if (!job)
        return;
    map_remove(&proxy->jobs_by_number, map_number_key(&result->job));
    TAILQ_REMOVE(&proxy->jobs, job, in_runner);
    job->worker = NULL;
    proxy->hooks.on_result(proxy->hooks.context, job, result);
}

static void on_service_request(void *context, const void *message)
{
    struct worker_proxy *proxy = context;
    const struct service_request *request = message;
    const struct job *job = find_job(proxy, request->job);
    /* Once this node has rejoined, Redis would take what such a turn sends or hands on. One with a
     * store of its own is still the turn that counts. */
    if (job && job->forfeit && proxy->fences)
        job = NULL;
    /* It was sent before the worker heard of the stop. */
    if (job && job->halt == OUTCOME_STOPPED)
        job = NULL;
    struct service_port *services = proxy->workers->services;
    services->serve(services, proxy->link, job, request);
}

static void on_end(void *context, bool violation);

static const struct job *find_turn(const struct worker_proxy *proxy, struct str session)
{
    const struct job *job = TAILQ_FIRST(&proxy->jobs);
    while (job && !(job->kind == JOB_TURN && str_eq(job->request.session, session)))
        job = TAILQ_NEXT(job, in_runner);
    return job;
}

static void serve_store(const struct worker_proxy *proxy, const struct store_request *request)
{
    const struct job *turn = proxy->fences ? find_turn(proxy, request->order.session) : NULL;
    if (turn)
        relay_serve(proxy->redis, proxy->link, request,
                    (struct store_fence){turn->ticket_key, turn->ticket});
    else if (proxy->fences && request->order.verb == STORE_APPEND)
        relay_refuse(proxy->link, request, STR("this node has no turn of the conversation"));
    else
        relay_serve(proxy->redis, proxy->link, request, (struct store_fence){0});
}

static void on_store_request(void *context, const void *request)
{
    struct worker_proxy *proxy = context;
    if (proxy->redis)
        serve_store(proxy, request);
    else
        on_end(proxy, true);
}

static void on_failure(void *context, const void *message)
{
    struct worker_proxy *proxy = context;
    const struct worker_failure *failure = message;
    proxy->hooks.on_lost(proxy->hooks.context, "it could not start", failure->cause);
}

static void on_end(void *context, bool violation)
{
    struct worker_proxy *proxy = context;
    const char *how = proxy->hung ? "it hung" : "it crashed";
    spawner_kill(proxy->workers->spawner, proxy->id);
    proxy->hooks.on_lost(proxy->hooks.context, violation ? "it broke the protocol" : how, STR(""));
}

static const struct link_handlers handlers = {
    .on[MESSAGE_ping] = on_ping,
    .on[MESSAGE_turn_delta] = on_delta,
    .on[MESSAGE_job_result] = on_result,
    .on[MESSAGE_service_request] = on_service_request,
    .on[MESSAGE_store_request] = on_store_request,
    .on[MESSAGE_worker_failure] = on_failure,
    .on_end = on_end,
};

struct worker_proxy *worker_proxy_start(struct workers *workers, struct str agent,
                                        const struct worker_plan *plan,
                                        const struct worker_proxy_hooks *hooks, struct error *error)
{
    const struct runtime *runtime = workers->runtime;
    struct backend *redis = NULL;
    struct placement store = plan->placement;
    /* Sessions stand beside the tickets that guard them, which offline nodes keep apart. */
    if (store.cluster_prefix.len)
        store.cluster_prefix = cluster_setup(runtime->cluster)->prefix;
    if (store.kind == STORE_REDIS &&
        !(redis =
              placement_open(&store, runtime->loop, runtime_limits(runtime)->store_wait_ms, error)))
        return NULL;
    uint64_t id = ++workers->started;
    int fd = spawner_spawn(workers->spawner, id, buf_str(&plan->launch), error);
    if (fd < 0) {
        if (redis)
            redis->close(redis);
        return NULL;
    }
    struct worker_proxy *proxy = NEW(struct worker_proxy);
    *proxy = (struct worker_proxy){.workers = workers,
                                   .id = id,
                                   .hooks = *hooks,
                                   .redis = redis,
                                   .fences = plan->placement.cluster_prefix.len};
    TAILQ_INIT(&proxy->jobs);
    timer_init(&proxy->watchdog, runtime->loop, on_watchdog, proxy);
    proxy->link = link_open(runtime->loop, fd, &handlers, proxy);
    link_send_encoded(proxy->link, MESSAGE_worker_secrets, buf_str(&plan->secrets));
    log_info("worker started", LOG_STR("agent", agent), LOG_INT("worker", id));
    return proxy;
}

void worker_proxy_close(struct worker_proxy *proxy, struct job_queue *orphans)
{
    for (struct job *job = TAILQ_FIRST(&proxy->jobs); job; job = TAILQ_NEXT(job, in_runner))
        job->worker = NULL;
    if (orphans)
        TAILQ_CONCAT(orphans, &proxy->jobs, in_runner);
    proxy->workers->services->abandon(proxy->workers->services, proxy->link);
    if (proxy->redis)
        proxy->redis->close(proxy->redis);
    link_close(proxy->link);
    map_release(&proxy->jobs_by_number);
    timer_release(&proxy->watchdog);
    free(proxy);
}

void worker_proxy_send(struct worker_proxy *proxy, struct job *job)
{
    const struct turn_request *request = &job->request;
    job->streamed = false;
    job->worker = proxy;
    TAILQ_INSERT_TAIL(&proxy->jobs, job, in_runner);
    map_put(&proxy->jobs_by_number, map_number_key(&request->job), job);
    if (job->kind == JOB_TURN)
        LINK_SEND(proxy->link, turn_request, request);
    else if (job->kind == JOB_LISTING)
        LINK_SEND(proxy->link, listing_request, &(struct listing_request){request->job});
    else
        LINK_SEND(proxy->link, history_request,
                  (&(struct history_request){request->job, request->session}));
    /* From here on they may have run. */
    job->request.calls_unstarted = false;
    if (!timer_running(&proxy->watchdog))
        watch(proxy);
}

void worker_proxy_halt(struct worker_proxy *proxy, const struct job *job)
{
    LINK_SEND(proxy->link, turn_halt, (&(struct turn_halt){job->request.job, job->halt}));
}

size_t worker_proxy_job_count(const struct worker_proxy *proxy)
{
    return proxy->jobs_by_number.count;
}
