/* The spawner's own side. */
#include "engine/spawner/order.h"

#include "engine/keeper/denied_calls.h"
#include "engine/keeper/keeper.h"
#include "engine/os/datagram.h"
#include "engine/os/log.h"
#include "engine/sandbox/request.h"
#include "engine/worker/worker.h"
#include "stdlib/base/file.h"
#include "stdlib/base/map.h"

#include <curl/curl.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GRACE_MS = 3000,          /* for workers to close their stores once the gateway has gone */
    KEEPERS_PER_WORKER = 256, /* further requests wait */
};

struct server {
    struct event_base *loop;
    struct event *orders;
    struct timer grace;
    struct map children; /* by pid */
    struct child *spare; /* a keeper that was forked ahead of its request, or NULL */
};

/* A worker, or a keeper of one of its sandboxed processes. */
struct child {
    struct server *server;
    uint64_t pid;
    uint64_t worker_pid; /* of a keeper */
    int socket;          /* to a worker, or to the spare keeper */
    /* The rest is a worker's. */
    uint64_t id;
    int launch_fd; /* never read here */
    struct event *requests;
    size_t keepers;
};

/* Forks a child that has only the log, these descriptors and then its end of child->socket. Returns
 * NULL on failure. */
static struct child *start_child(struct server *server, const struct fds *given, int socket_flags,
                                 int (*run)(const struct fds *fds, pid_t spawner))
{
    int ends[2] = {-1, -1};
    pid_t spawner = getpid();
    bool paired = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | socket_flags, 0, ends) == 0;
    pid_t pid = paired ? fork() : -1;
    if (pid == 0) {
        struct fds fds = *given;
        fds.items[fds.count++] = ends[1];
        _exit(fds_arrange(fds.items, fds.count, STDERR_FILENO + 1) ? run(&fds, spawner)
                                                                   : EXIT_FAILURE);
    }
    fd_close(&ends[1]);
    if (pid < 0) {
        log_error("cannot fork", LOG_TEXT("cause", strerror(errno)));
        fd_close(&ends[0]);
        return NULL;
    }
    struct child *child = NEW(struct child);
    *child =
        (struct child){.server = server, .pid = (uint64_t)pid, .socket = ends[0], .launch_fd = -1};
    map_put(&server->children, map_number_key(&child->pid), child);
    return child;
}

/* It is not tied to the spawner's life, since it may have a sandbox to take down. */
static int run_keeper(const struct fds *fds, UNUSED pid_t spawner)
{
    return keeper_main(fds->items[0]);
}

static int run_worker(const struct fds *fds, pid_t spawner)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != spawner)
        return EXIT_FAILURE;
    return worker_main(fds->items[ORDER_FD_SOCKET], fds->items[ORDER_FD_LAUNCH],
                       fds->items[ORDER_FD_COUNT]);
}

static void let_spare_go(struct server *server)
{
    if (server->spare)
        fd_close(&server->spare->socket);
    server->spare = NULL;
}

static void ensure_spare(struct server *server)
{
    denied_calls_prepare();
    if (!server->spare && !timer_running(&server->grace))
        server->spare = start_child(server, &(struct fds){0}, 0, run_keeper);
}

/* A request that cannot be passed on is dropped, which closes its control socket. */
static void on_request(int socket, UNUSED short what, void *context)
{
    struct child *worker = context;
    struct server *server = worker->server;
    struct request_header header;
    AUTO(fds_close) struct fds fds = {0};
    if (!datagram_receive(socket, &header, sizeof header, &fds) || fds.count == DATAGRAM_MAX_FDS) {
        event_del(worker->requests);
        return;
    }
    struct fds passed = fds;
    passed.items[passed.count++] = worker->launch_fd;
    ensure_spare(server);
    if (server->spare && datagram_send(server->spare->socket, &header, sizeof header, &passed)) {
        server->spare->worker_pid = worker->pid;
        if (++worker->keepers == KEEPERS_PER_WORKER)
            event_del(worker->requests);
    }
    fds_close(&fds);
    let_spare_go(server);
    ensure_spare(server);
}

static void spawn(struct server *server, uint64_t id, struct fds *fds)
{
    struct child *worker = start_child(server, fds, SOCK_NONBLOCK, run_worker);
    if (!worker)
        return;
    worker->id = id;
    worker->launch_fd = fd_take(&fds->items[ORDER_FD_LAUNCH]);
    worker->requests = loop_watch(server->loop, worker->socket, on_request, worker);
}

static void kill_worker(const struct server *server, uint64_t id)
{
    size_t cursor = 0;
    for (const struct child *child; (child = map_next(&server->children, &cursor));) {
        if (child->requests && child->id == id)
            kill((pid_t)child->pid, SIGKILL);
    }
}

static void stop(void *context)
{
    const struct server *server = context;
    event_base_loopbreak(server->loop);
}

static void on_order(int socket, UNUSED short what, void *context)
{
    struct server *server = context;
    struct order order;
    AUTO(fds_close) struct fds fds = {0};
    if (!datagram_receive(socket, &order, sizeof order, &fds)) {
        event_del(server->orders);
        let_spare_go(server);
        timer_start(&server->grace, server->children.count ? GRACE_MS : 0);
    } else if (order.kind == ORDER_SPAWN && fds.count == ORDER_FD_COUNT) {
        spawn(server, order.worker, &fds);
    } else if (order.kind == ORDER_KILL) {
        kill_worker(server, order.worker);
    }
}

static void forget(struct server *server, uint64_t pid, int status)
{
    struct child *child = map_get(&server->children, map_number_key(&pid));
    if (!child)
        return;
    struct child *worker = map_get(&server->children, map_number_key(&child->worker_pid));
    if (worker && worker->keepers && worker->keepers-- == KEEPERS_PER_WORKER)
        event_add(worker->requests, NULL);
    if (child->requests && WIFSIGNALED(status))
        log_warning("worker killed", LOG_INT("worker", child->id),
                    LOG_TEXT("signal", sigabbrev_np(WTERMSIG(status))));
    if (child->requests)
        event_free(child->requests);
    if (child == server->spare)
        let_spare_go(server);
    fd_close(&child->socket);
    fd_close(&child->launch_fd);
    map_remove(&server->children, map_number_key(&pid));
    free(child);
}

static void on_child_ended(int signals, UNUSED short what, void *context)
{
    struct server *server = context;
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) < 0)
        return;
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        forget(server, (uint64_t)pid, status);
    if (!server->children.count && timer_running(&server->grace))
        stop(server);
}

int spawner_serve(int socket)
{
    prctl(PR_SET_NAME, "ocl-spawner");
    /* Done once here, its work and its pages are shared by every worker. */
    curl_global_init(CURL_GLOBAL_DEFAULT);

    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);
    int signals = signalfd(-1, &child_ended, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        return EXIT_FAILURE;

    struct server server = {.loop = loop_new()};
    server.orders = loop_watch(server.loop, socket, on_order, &server);
    loop_watch(server.loop, signals, on_child_ended, &server);
    timer_init(&server.grace, server.loop, stop, &server);
    return event_base_dispatch(server.loop) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
