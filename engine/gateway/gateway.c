#include "engine/gateway/gateway.h"

#include "engine/gateway/api/mount.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/cron/scheduler.h"
#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/dispatch/ledger.h"
#include "engine/gateway/dispatch/queue.h"
#include "engine/gateway/http/router.h"
#include "engine/gateway/intake/backlog.h"
#include "engine/gateway/intake/intake.h"
#include "engine/gateway/intake/pairing.h"
#include "engine/gateway/intake/redis_inbox.h"
#include "engine/gateway/intake/retention.h"
#include "engine/gateway/runtime/node.h"
#include "engine/gateway/runtime/reloader.h"
#include "engine/gateway/runtime/renewal.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/runtime/token.h"
#include "engine/gateway/services/memory/places.h"
#include "engine/gateway/services/memory/purge.h"
#include "engine/gateway/services/service.h"
#include "engine/gateway/warnings.h"
#include "engine/gateway/webchat/mount.h"
#include "engine/memory/memory.h"
#include "engine/net/http_client.h"
#include "engine/os/clock.h"
#include "engine/os/landlock.h"
#include "engine/os/log.h"
#include "engine/os/notify.h"
#include "engine/state/role.h"
#include "stdlib/base/file.h"

#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

enum { DRAIN_POLL_MS = 10 };

/* Its parts stand in the order in which they are opened, and each uses only those before it, except
 * that services and accounts call upwards through what they are handed. */
struct gateway {
    struct runtime runtime;
    struct spawner *spawner;
    int state_fd;      /* holds the lock on the state folder */
    struct node *node; /* in a cluster */
    struct token *token;
    struct purge *purge; /* in a cluster */
    struct roles *roles;
    struct renewals *renewals;

    struct accounts *accounts;
    struct router *router;
    struct outbox *outbox;

    struct ledger *ledger;
    struct services services;
    struct workers workers;
    struct dispatcher *dispatcher;
    struct queue *queue; /* in a cluster */

    struct pairings *pairings;
    struct backlog *backlog;
    struct inbox *inbox;
    struct intake *intake;
    struct scheduler *scheduler;
    struct retention retention;

    struct bridge bridge;
    struct overview overview;

    struct reloader *reloader;
    int signal_fd;
    struct event *signals;
    struct event *spawner_watch;
    struct timer drain;
    int64_t drain_ends_ms;
    int status;
};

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

static void adopt(void *context, struct deployment *fresh, struct error *error)
{
    struct gateway *gateway = context;
    if (!fresh || !node_may_reload(&gateway->runtime, fresh, error) ||
        !keeps_token(gateway->runtime.deployment, fresh, error) ||
        !token_supply(gateway->token, fresh, error)) {
        deployment_free(&fresh);
        log_error("reload refused; the old config keeps serving",
                  LOG_TEXT("cause", error->message));
        notify_ready("Serving the old config, since the reload was refused");
        return;
    }
    AUTO(deployment_free) struct deployment *old = gateway->runtime.deployment;
    gateway->runtime.deployment = fresh;
    if (!gateway->runtime.options->listen_host[0] &&
        (fresh->settings->listen_port != old->settings->listen_port ||
         !str_eq(fresh->settings->listen_host, old->settings->listen_host)))
        log_warning("the new address to listen on takes effect at the next start");
    tables_expire(gateway->runtime.tables, runtime_limits(&gateway->runtime));
    renewals_reload(gateway->renewals);
    dispatcher_reload(gateway->dispatcher);
    router_reload(gateway->router);
    memory_pause(gateway->services.memory);
    accounts_reload(gateway->accounts);
    outbox_wake(gateway->outbox);
    scheduler_reload(gateway->scheduler);
    node_describe(gateway->node);
    warnings_log(&gateway->runtime);
    log_info("reloaded", LOG_INT("agents", artifact_agent_count(fresh->artifact)));
    notify_ready("Serving");
}

static void on_left(void *context, UNUSED const struct error *error)
{
    const struct gateway *gateway = context;
    event_base_loopbreak(gateway->runtime.loop);
}

static void check_drained(void *context)
{
    struct gateway *gateway = context;
    bool busy = dispatcher_busy(gateway->dispatcher) || router_busy(gateway->router) ||
                backlog_busy(gateway->backlog) || queue_busy(gateway->queue) ||
                outbox_busy(gateway->outbox);
    if (busy && clock_steady_ms() < gateway->drain_ends_ms)
        timer_start(&gateway->drain, DRAIN_POLL_MS);
    else if (gateway->runtime.cluster)
        cluster_leave(gateway->runtime.cluster, on_left, gateway);
    else
        on_left(gateway, NULL);
}

/* A second signal ends the wait. */
static void drain(struct gateway *gateway)
{
    bool again = gateway->runtime.phase != PHASE_RUNNING;
    gateway->runtime.phase = PHASE_DRAINING;
    accounts_stop_receiving(gateway->accounts);
    scheduler_drain(gateway->scheduler);
    node_describe(gateway->node);
    gateway->drain_ends_ms =
        again ? 0 : clock_steady_ms() + runtime_limits(&gateway->runtime)->drain_timeout_ms;
    notify_stopping(runtime_limits(&gateway->runtime)->drain_timeout_ms);
    log_info("draining", LOG_INT("turns", dispatcher_job_count(gateway->dispatcher)));
    check_drained(gateway);
}

static void on_signal(int fd, UNUSED short what, void *context)
{
    struct gateway *gateway = context;
    struct signalfd_siginfo signal;
    if (read(fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo != SIGHUP)
        drain(gateway);
    else if (gateway->runtime.phase == PHASE_RUNNING)
        reloader_start(gateway->reloader);
}

/* Another spawner would be forked from a process full of secrets, so the engine has to restart. */
static void on_spawner_died(UNUSED int fd, UNUSED short what, void *context)
{
    struct gateway *gateway = context;
    log_error("the spawner died");
    gateway->status = EX_SOFTWARE;
    event_base_loopbreak(gateway->runtime.loop);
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
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* counting takes a lock at each allocation */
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

static bool watch_signals(struct gateway *gateway, struct error *error)
{
    sigset_t handled = gateway_signals();
    gateway->signal_fd = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
    if (gateway->signal_fd < 0)
        return error_errno(error, "cannot watch for signals");
    gateway->signals = loop_watch(gateway->runtime.loop, gateway->signal_fd, on_signal, gateway);
    gateway->spawner_watch =
        loop_watch(gateway->runtime.loop, gateway->spawner->socket, on_spawner_died, gateway);
    gateway->reloader = reloader_new(&gateway->runtime, adopt, gateway);
    timer_init(&gateway->drain, gateway->runtime.loop, check_drained, gateway);
    return true;
}

static bool check_landlock(const struct options *options, struct error *error)
{
    AUTO(landlock_release) struct landlock rules = {.fd = -1};
    if (options->without_landlock)
        log_warning("without Landlock, a worker that is taken over can read other agents' files");
    return options->without_landlock || landlock_begin(&rules, error);
}

/* These return an exit status. */
static int open_runtime(struct gateway *gateway, struct error *error)
{
    struct runtime *runtime = &gateway->runtime;
    if (!state_dir_find_roots(runtime->options, &runtime->arena, &runtime->roots, error))
        return EX_CONFIG;
    runtime->deployment =
        deployment_load(runtime->options->artifact, &runtime->roots, environ, error);
    if (!runtime->deployment)
        return EX_CONFIG;
    if (!check_landlock(runtime->options, error) || !watch_signals(gateway, error))
        return EX_OSERR;

    gateway->state_fd = state_dir_lock(runtime->roots.state, error);
    if (gateway->state_fd < 0)
        return EX_CANTCREAT;
    if (node_is_clustered(runtime->deployment)) {
        gateway->node = node_open(runtime, error);
        if (!gateway->node)
            return EX_CONFIG;
        runtime->tables = tables_in_cluster(runtime->cluster, runtime_limits(runtime));
    } else {
        runtime->database = state_dir_open_database(runtime->loop, runtime->roots.state, error);
        if (runtime->database)
            runtime->tables = tables_in_database(runtime->loop, runtime->database,
                                                 runtime_limits(runtime), error);
        if (!runtime->tables)
            return EX_CANTCREAT;
    }
    tables_expire(runtime->tables, runtime_limits(runtime));
    gateway->token = token_new(runtime);
    if (!token_supply(gateway->token, runtime->deployment, error))
        return EX_CANTCREAT;
    if (!memory_check_imported(runtime, error))
        return EX_CONFIG;
    gateway->purge = purge_open(runtime);
    gateway->roles = roles_new(runtime->cluster);
    gateway->renewals = renewals_open(runtime);
    return EX_OK;
}

static int open_delivery(struct gateway *gateway, struct error *error)
{
    struct runtime *runtime = &gateway->runtime;
    gateway->accounts = accounts_open(runtime, gateway->roles);
    gateway->router = router_open(runtime, gateway->accounts, gateway->state_fd, error);
    if (!gateway->router)
        return EX_UNAVAILABLE;
    gateway->outbox = outbox_open(runtime, gateway->accounts);
    return EX_OK;
}

static int open_dispatch(struct gateway *gateway, UNUSED struct error *error)
{
    struct runtime *runtime = &gateway->runtime;
    struct services *services = &gateway->services;
    gateway->ledger = ledger_open(runtime);
    services_init(services, runtime);
    gateway->workers =
        (struct workers){runtime, gateway->spawner, gateway->ledger, .services = &services->port};
    gateway->dispatcher = dispatcher_new(&gateway->workers);
    if (runtime->cluster)
        gateway->queue = queue_open(runtime, gateway->dispatcher, gateway->ledger);
    services->renewals = gateway->renewals;
    services->dispatcher = gateway->dispatcher;
    services->accounts = gateway->accounts;
    services->outbox = gateway->outbox;
    return EX_OK;
}

static int open_intake(struct gateway *gateway, struct error *error)
{
    struct runtime *runtime = &gateway->runtime;
    gateway->pairings = pairings_open(runtime, gateway->outbox);
    gateway->backlog =
        backlog_open(runtime, gateway->dispatcher, gateway->accounts, gateway->outbox);
    gateway->inbox = runtime->cluster
                         ? redis_inbox_open(runtime, gateway->backlog, gateway->queue)
                         : sqlite_inbox_open(runtime, gateway->backlog, gateway->dispatcher, error);
    if (!gateway->inbox)
        return EX_IOERR;
    gateway->intake = intake_new((struct intake_parts){
        runtime, gateway->dispatcher, gateway->pairings, gateway->inbox, gateway->outbox});
    accounts_start(gateway->accounts, (struct message_sink){intake_receive, gateway->intake});
    gateway->scheduler =
        scheduler_open(runtime, gateway->roles, gateway->dispatcher, gateway->outbox);
    if (runtime->database)
        retention_start(&gateway->retention, runtime);
    return EX_OK;
}

static void mount_endpoints(struct gateway *gateway)
{
    gateway->bridge = (struct bridge){gateway->intake, gateway->accounts};
    gateway->overview =
        (struct overview){gateway->dispatcher, gateway->ledger, gateway->intake, gateway->inbox,
                          gateway->accounts,   gateway->outbox, gateway->node};
    api_mount(gateway->router, gateway->dispatcher, &gateway->bridge);
    webchat_mount(gateway->router, gateway->dispatcher, gateway->intake);
    control_mount(gateway->router, &gateway->overview,
                  (struct controls){gateway->dispatcher, gateway->pairings, gateway->scheduler,
                                    gateway->inbox, gateway->outbox});
}

static int start(struct gateway *gateway, struct error *error)
{
    static int (*const steps[])(struct gateway *, struct error *) = {open_runtime, open_delivery,
                                                                     open_dispatch, open_intake};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        int status = steps[i](gateway, error);
        if (status != EX_OK)
            return status;
    }
    mount_endpoints(gateway);

    struct runtime *runtime = &gateway->runtime;
    struct str address = router_address(gateway->router, &runtime->arena);
    warnings_log(runtime);
    node_announce(gateway->node, gateway->token, address);
    log_info(runtime->cluster ? "listening" : "ready", LOG_STR("address", address),
             LOG_INT("agents", artifact_agent_count(runtime->deployment->artifact)),
             LOG_STR("state", runtime->roots.state),
             LOG_TEXT("mode", runtime->options->offline ? "offline" : NULL));
    notify_ready("Serving");
    return EX_OK;
}

/* Each part is stopped before those that it calls. */
static void stop(struct gateway *gateway)
{
    gateway->runtime.phase = PHASE_STOPPING;
    if (gateway->accounts)
        accounts_stop_receiving(gateway->accounts);
    scheduler_stop(gateway->scheduler);
    database_flush(gateway->runtime.database);
    cluster_stop(gateway->runtime.cluster);
    dispatcher_free(gateway->dispatcher);
    scheduler_close(gateway->scheduler);
    backlog_close(gateway->backlog);
    queue_close(gateway->queue);
    intake_free(gateway->intake);
    pairings_close(gateway->pairings);
    outbox_close(gateway->outbox);
    accounts_close(gateway->accounts);
    ledger_close(gateway->ledger);
    memory_close(gateway->services.memory);
    purge_close(gateway->purge);
    timer_release(&gateway->retention.timer);
    router_close(gateway->router);
    token_free(gateway->token);
    roles_free(gateway->roles);
    node_close(gateway->node);
    database_close(gateway->runtime.database);
    tables_close(gateway->runtime.tables);
    http_client_free(gateway->runtime.http);
    if (gateway->signals) {
        event_free(gateway->signals);
        event_free(gateway->spawner_watch);
    }
    timer_release(&gateway->drain);
    renewals_close(gateway->renewals);
    reloader_free(gateway->reloader);
    /* The state folder stays locked until the last worker has left it. */
    spawner_stop(gateway->spawner);
    fd_close(&gateway->state_fd);
    fd_close(&gateway->signal_fd);
    deployment_free(&gateway->runtime.deployment);
    event_base_free(gateway->runtime.loop);
    arena_release(&gateway->runtime.arena);
}

int gateway_run(const struct options *options, struct spawner *spawner)
{
    struct gateway gateway = {
        .runtime = {.options = options, .loop = loop_new()},
        .spawner = spawner,
        .state_fd = -1,
        .signal_fd = -1,
    };
    struct error error;
    gateway.status = start(&gateway, &error);
    bool started = gateway.status == EX_OK;
    if (started)
        loop_run(gateway.runtime.loop);
    else
        log_error("cannot start", LOG_TEXT("cause", error.message));
    stop(&gateway);
    if (started)
        log_info("stopped");
    return gateway.status;
}
