#include "engine/gateway/gateway.h"

#include "engine/api/api.h"
#include "engine/channels/accounts.h"
#include "engine/channels/outbox.h"
#include "engine/cluster/node.h"
#include "engine/cluster/queue.h"
#include "engine/cluster/redis_inbox.h"
#include "engine/cluster/role.h"
#include "engine/core/clock.h"
#include "engine/core/log.h"
#include "engine/core/notify.h"
#include "engine/cron/scheduler.h"
#include "engine/gateway/backlog.h"
#include "engine/gateway/dispatcher.h"
#include "engine/gateway/intake.h"
#include "engine/gateway/ledger.h"
#include "engine/gateway/pairing.h"
#include "engine/gateway/reloader.h"
#include "engine/gateway/renewal.h"
#include "engine/gateway/retention.h"
#include "engine/gateway/shortfall.h"
#include "engine/gateway/state_dir.h"
#include "engine/gateway/token.h"
#include "engine/memory/memory.h"
#include "engine/memory/places.h"
#include "engine/memory/purge.h"
#include "engine/net/http_client.h"
#include "engine/worker/landlock.h"
#include "stdlib/base/file.h"

#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

enum { DRAIN_POLL_MS = 10 };

struct process {
    struct gateway gateway;
    struct retention retention;
    struct reloader *reloader;
    int signal_fd;
    struct event *signals;
    struct event *spawner_watch;
    struct timer drain;
    int64_t drain_ends_ms;
    int status;
};

struct http_client *gateway_http(struct gateway *gateway)
{
    if (!gateway->http)
        gateway->http = http_client_new(gateway->loop);
    return gateway->http;
}

void gateway_sync(struct gateway *gateway, void (*done)(void *context, const struct error *error),
                  void *context)
{
    if (gateway->cluster)
        cluster_sync(gateway->cluster, done, context);
    else
        database_sync(gateway->database, done, context);
}

/* A generated token in its place would lock out every client. */
static bool keeps_token(const struct deployment *old, const struct deployment *fresh,
                        struct error *error)
{
    struct str name = fresh->settings->token;
    return fresh->token.len || !name.len || !str_eq(name, old->settings->token) ||
           !vault_get(old->vault, name).len ||
           error_set(error, "the API token, %s: %s", name.ptr,
                     vault_problem(fresh->vault, name).ptr);
}

static void adopt(struct gateway *gateway, struct deployment *fresh, struct error *error)
{
    if (!fresh || !node_may_reload(gateway, fresh, error) ||
        !keeps_token(gateway->deployment, fresh, error) ||
        !token_supply(gateway->token, fresh, error)) {
        deployment_free(&fresh);
        log_error("reload refused; the old config keeps serving",
                  LOG_TEXT("cause", error->message));
        notify_ready("Serving the old config, since the reload was refused");
        return;
    }
    AUTO(deployment_free) struct deployment *old = gateway->deployment;
    gateway->deployment = fresh;
    if (!gateway->options->listen_host[0] &&
        (fresh->settings->listen_port != old->settings->listen_port ||
         !str_eq(fresh->settings->listen_host, old->settings->listen_host)))
        log_warning("the new address to listen on takes effect at the next start");
    renewals_reload(gateway->renewals);
    dispatcher_reload(gateway->dispatcher);
    api_reload(gateway->api);
    memory_pause(gateway->memory);
    accounts_reload(gateway->accounts);
    outbox_wake(gateway->outbox);
    scheduler_reload(gateway->scheduler);
    node_describe(gateway->node);
    shortfall_report(gateway);
    log_info("reloaded", LOG_INT("agents", artifact_agent_count(fresh->artifact)));
    notify_ready("Serving");
}

static void on_left(void *context, UNUSED const struct error *error)
{
    const struct gateway *gateway = context;
    event_base_loopbreak(gateway->loop);
}

static void check_drained(void *context)
{
    struct process *process = context;
    struct gateway *gateway = &process->gateway;
    bool busy = dispatcher_busy(gateway->dispatcher) || api_busy(gateway->api) ||
                backlog_busy(gateway->backlog) || queue_busy(gateway->queue) ||
                outbox_busy(gateway->outbox);
    if (busy && clock_steady_ms() < process->drain_ends_ms)
        timer_start(&process->drain, DRAIN_POLL_MS);
    else if (gateway->cluster)
        cluster_leave(gateway->cluster, on_left, gateway);
    else
        on_left(gateway, NULL);
}

/* A second signal ends the wait. */
static void drain(struct process *process)
{
    struct gateway *gateway = &process->gateway;
    bool again = gateway->phase != GATEWAY_RUNNING;
    gateway->phase = GATEWAY_DRAINING;
    accounts_stop_receiving(gateway->accounts);
    scheduler_drain(gateway->scheduler);
    node_describe(gateway->node);
    process->drain_ends_ms =
        again ? 0 : clock_steady_ms() + gateway_limits(gateway)->drain_timeout_ms;
    notify_stopping(gateway_limits(gateway)->drain_timeout_ms);
    log_info("draining", LOG_INT("turns", dispatcher_job_count(gateway->dispatcher)));
    check_drained(process);
}

static void on_signal(int fd, UNUSED short what, void *context)
{
    struct process *process = context;
    struct signalfd_siginfo signal;
    if (read(fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo != SIGHUP)
        drain(process);
    else if (process->gateway.phase == GATEWAY_RUNNING)
        reloader_start(process->reloader);
}

/* Another spawner would be forked from a process full of secrets, so the engine has to restart. */
static void on_spawner_died(UNUSED int fd, UNUSED short what, void *context)
{
    struct process *process = context;
    log_error("the spawner died");
    process->status = EX_SOFTWARE;
    event_base_loopbreak(process->gateway.loop);
}

sigset_t gateway_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void gateway_prepare_process(void)
{
    umask(077);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit reads as a full disk */
    signal(SIGCHLD, SIG_DFL);
    sigset_t handled = gateway_signals();
    sigprocmask(SIG_BLOCK, &handled, NULL);

    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
}

static bool watch_signals(struct process *process, struct error *error)
{
    struct gateway *gateway = &process->gateway;
    sigset_t handled = gateway_signals();
    process->signal_fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
    if (process->signal_fd < 0)
        return error_errno(error, "cannot watch for signals");
    process->signals = loop_watch(gateway->loop, process->signal_fd, on_signal, process);
    process->spawner_watch =
        loop_watch(gateway->loop, gateway->spawner->socket, on_spawner_died, process);
    process->reloader = reloader_new(gateway, adopt);
    timer_init(&process->drain, gateway->loop, check_drained, process);
    return true;
}

static bool check_landlock(const struct options *options, struct error *error)
{
    AUTO(landlock_release) struct landlock rules = {.fd = -1};
    if (options->without_landlock)
        log_warning("without Landlock, a worker that is taken over can read other agents' files");
    return options->without_landlock || landlock_begin(&rules, error);
}

/* Returns an exit status. */
static int start(struct process *process, struct error *error)
{
    struct gateway *gateway = &process->gateway;
    if (!state_dir_find_roots(gateway->options, &gateway->arena, &gateway->roots, error))
        return EX_CONFIG;
    gateway->deployment =
        deployment_load(gateway->options->artifact, &gateway->roots, environ, error);
    if (!gateway->deployment)
        return EX_CONFIG;
    if (!check_landlock(gateway->options, error) || !watch_signals(process, error))
        return EX_OSERR;

    gateway->state_fd = state_dir_lock(gateway->roots.state, error);
    if (gateway->state_fd < 0)
        return EX_CANTCREAT;
    if (!node_is_clustered(gateway->deployment)) {
        gateway->database = state_dir_open_database(gateway->loop, gateway->roots.state, error);
        if (!gateway->database)
            return EX_CANTCREAT;
    } else if (!node_open(gateway, error)) {
        return EX_CONFIG;
    }
    gateway->token = token_new(gateway);
    if (!token_supply(gateway->token, gateway->deployment, error))
        return EX_CANTCREAT;
    if (!memory_check_imported(gateway, error))
        return EX_CONFIG;
    gateway->purge = purge_open(gateway);
    gateway->roles = roles_new(gateway);
    gateway->ledger = ledger_open(gateway);
    gateway->renewals = renewals_open(gateway);
    gateway->dispatcher = dispatcher_new(gateway);
    gateway->backlog = backlog_open(gateway);
    gateway->intake = intake_new(gateway);
    gateway->api = api_open(gateway, error);
    if (!gateway->api)
        return EX_UNAVAILABLE;
    gateway->accounts = accounts_open(gateway);
    gateway->outbox = outbox_open(gateway);
    gateway->pairings = pairings_open(gateway);
    gateway->queue = gateway->cluster ? queue_open(gateway) : NULL;
    gateway->inbox =
        gateway->cluster ? redis_inbox_open(gateway) : sqlite_inbox_open(gateway, error);
    if (!gateway->inbox)
        return EX_IOERR;
    gateway->scheduler = scheduler_open(gateway);
    if (gateway->database)
        retention_start(&process->retention, gateway);

    shortfall_report(gateway);
    node_announce(gateway->node);
    log_info(gateway->cluster ? "listening" : "ready",
             LOG_STR("address", api_address(gateway->api, &gateway->arena)),
             LOG_INT("agents", artifact_agent_count(gateway->deployment->artifact)),
             LOG_STR("state", gateway->roots.state),
             LOG_TEXT("mode", gateway->options->offline ? "offline" : NULL));
    notify_ready("Serving");
    return EX_OK;
}

/* Each part is stopped before those that it calls. */
static void stop(struct process *process)
{
    struct gateway *gateway = &process->gateway;
    gateway->phase = GATEWAY_STOPPING;
    if (gateway->accounts)
        accounts_stop_receiving(gateway->accounts);
    scheduler_stop(gateway->scheduler);
    database_flush(gateway->database);
    cluster_stop(gateway->cluster);
    dispatcher_free(gateway->dispatcher);
    scheduler_close(gateway->scheduler);
    backlog_close(gateway->backlog);
    queue_close(gateway->queue);
    intake_free(gateway->intake);
    pairings_close(gateway->pairings);
    outbox_close(gateway->outbox);
    accounts_close(gateway->accounts);
    ledger_close(gateway->ledger);
    memory_close(gateway->memory);
    purge_close(gateway->purge);
    timer_release(&process->retention.timer);
    api_close(gateway->api);
    token_free(gateway->token);
    roles_free(gateway->roles);
    node_close(gateway->node);
    database_close(gateway->database);
    http_client_free(gateway->http);
    if (process->signals) {
        event_free(process->signals);
        event_free(process->spawner_watch);
    }
    timer_release(&process->drain);
    renewals_close(gateway->renewals);
    reloader_free(process->reloader);
    /* The state folder stays locked until the last worker has left it. */
    spawner_stop(gateway->spawner);
    fd_close(&gateway->state_fd);
    fd_close(&process->signal_fd);
    deployment_free(&gateway->deployment);
    event_base_free(gateway->loop);
    arena_release(&gateway->arena);
}

int gateway_run(const struct options *options, struct spawner *spawner)
{
    struct process process = {
        .gateway = {.options = options, .spawner = spawner, .loop = loop_new(), .state_fd = -1},
        .signal_fd = -1,
    };
    struct error error;
    process.status = start(&process, &error);
    bool started = process.status == EX_OK;
    if (started)
        loop_run(process.gateway.loop);
    else
        log_error("cannot start", LOG_TEXT("cause", error.message));
    stop(&process);
    if (started)
        log_info("stopped");
    return process.status;
}
