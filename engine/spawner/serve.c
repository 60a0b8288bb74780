/* The spawner's own side. */
#include "engine/spawner/order.h"

#include "engine/core/log.h"
#include "engine/ipc/datagram.h"
#include "engine/worker/worker.h"
#include "stdlib/base/map.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long workers get to close their stores once the gateway has gone. */
enum { GRACE_MS = 3000 };

struct child {
    uint64_t id;
    uint64_t pid;
};

struct server {
    struct event_base *loop;
    struct event *orders;
    struct timer grace;
    struct map children; /* by pid */
};

/* Moves the descriptors to the places after standard error, and closes every other. */
static void keep_only(struct fds *fds)
{
    int first = STDERR_FILENO + 1;
    int end = first + (int)fds->count;
    for (size_t i = 0; i < fds->count; i++)
        fds->items[i] = fcntl(fds->items[i], F_DUPFD, end);
    for (size_t i = 0; i < fds->count; i++)
        fds->items[i] = dup2(fds->items[i], first + (int)i);
    closefrom(end);
}

static void spawn(struct server *server, uint64_t id, struct fds *fds)
{
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(EXIT_FAILURE);
        keep_only(fds);
        _exit(worker_main(fds->items[ORDER_FD_SOCKET], fds->items[ORDER_FD_LAUNCH]));
    }
    if (pid < 0) {
        log_error("cannot fork a worker", LOG_TEXT("cause", strerror(errno)));
        return;
    }
    struct child *child = NEW(struct child);
    *child = (struct child){.id = id, .pid = (uint64_t)pid};
    map_put(&server->children, map_number_key(&child->pid), child);
}

static void kill_worker(const struct server *server, uint64_t id)
{
    size_t cursor = 0;
    for (const struct child *child; (child = map_next(&server->children, &cursor));) {
        if (child->id == id)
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
    if (WIFSIGNALED(status))
        log_warning("worker killed", LOG_INT("worker", child->id),
                    LOG_TEXT("signal", sigabbrev_np(WTERMSIG(status))));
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
