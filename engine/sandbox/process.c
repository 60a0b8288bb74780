#include "engine/sandbox/process.h"

#include "engine/os/loop.h"
#include "stdlib/base/file.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

_Static_assert(REQUEST_FD_STDIN + PROCESS_MAX_FDS < DATAGRAM_MAX_FDS,
               "a request and its launch file must fit");

struct process {
    int control;
    struct event *watch;
    struct timer failed; /* reports from the loop what went wrong at once */
    struct process_result result;
    process_ended *ended;
    void *context;
};

static void report(void *context)
{
    struct process *process = context;
    struct process_result result = process->result;
    process->ended(process->context, &result);
}

static void on_result(int control, UNUSED short what, void *context)
{
    struct process *process = context;
    event_del(process->watch);
    if (read(control, &process->result, sizeof process->result) != sizeof process->result) {
        process->result.ending = PROCESS_STOPPED;
        error_format(&process->result.cause, 0, "the sandbox ended without a word");
    }
    report(process);
}

/* The control socket, or -1. */
static int send_request(int spawner, const struct process_request *request, const struct fds *own,
                        struct error *error)
{
    AUTO(buf_release) struct buf bytes = {0};
    record_encode(&bytes, &process_request_record, request);
    AUTO(fd_close) int record = fd_from_bytes(buf_str(&bytes), error);
    if (record < 0)
        return -1;
    int ends[2] = {-1, -1};
    bool paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    struct fds fds = {{[REQUEST_FD_CONTROL] = ends[1], [REQUEST_FD_RECORD] = record},
                      REQUEST_FD_STDIN};
    struct request_header header = {0};
    for (size_t i = 0; i < size_min(own->count, PROCESS_MAX_FDS); i++) {
        if (own->items[i] >= 0) {
            header.descriptors |= 1U << i;
            fds.items[fds.count++] = own->items[i];
        }
    }
    if (!paired || !datagram_send(spawner, &header, sizeof header, &fds)) {
        error_from_errno(error, "cannot ask for a sandbox");
        fd_close(&ends[0]);
    }
    fd_close(&ends[1]);
    return ends[0];
}

struct process *process_start(const struct launcher *launcher,
                              const struct process_request *request, const struct fds *fds,
                              process_ended *ended, void *context)
{
    struct process *process = NEW(struct process);
    *process =
        (struct process){.result.ending = PROCESS_NOT_STARTED, .ended = ended, .context = context};
    process->control = send_request(launcher->spawner_fd, request, fds, &process->result.cause);
    if (process->control >= 0) {
        process->watch = loop_watch(launcher->loop, process->control, on_result, process);
    } else {
        timer_init(&process->failed, launcher->loop, report, process);
        timer_soon(&process->failed);
    }
    return process;
}

void process_release(struct process **process)
{
    if (!*process)
        return;
    if ((*process)->watch)
        event_free((*process)->watch);
    timer_release(&(*process)->failed);
    fd_close(&(*process)->control);
    free(*process);
    *process = NULL;
}
