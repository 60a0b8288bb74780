#include "engine/keeper/keeper.h"

#include "engine/keeper/child.h"
#include "engine/os/log.h"
#include "engine/sandbox/process.h"
#include "stdlib/base/file.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static bool refuse_to_run(UNUSED struct task *task, struct process_result *result)
{
    return error_set(&result->cause, "the engine lacks the sandbox backend that the config asks "
                                     "for; set sandbox.runtime to \"bubblewrap\" or \"docker\"");
}

static task_runner *const runners[] = {
    [RUNTIME_NONE] = host_run,
    [RUNTIME_BUBBLEWRAP] = bubblewrap_run,
    [RUNTIME_DOCKER] = docker_run,
    [RUNTIME_UNSUPPORTED] = refuse_to_run,
};

static struct process_result run_request(struct task *task, const struct process_request *request)
{
    struct process_result result = {0};
    if (!task_prepare(task, request, &result.cause) || !runners[task->view.runtime](task, &result))
        result.ending = PROCESS_NOT_STARTED;
    return result;
}

static struct fds own_descriptors(const struct request_header *header, const struct fds *fds)
{
    struct fds own = {.count = STDERR_FILENO + 1};
    size_t next = REQUEST_FD_STDIN;
    for (size_t i = 0; i < PROCESS_MAX_FDS; i++) {
        bool given = header->descriptors & 1U << i && next < fds->count;
        own.items[i] = given ? fds->items[next++] : -1;
        own.count = given ? size_max(own.count, i + 1) : own.count;
    }
    return own;
}

static int serve(int launch_fd, const struct request_header *header, const struct fds *fds)
{
    struct arena arena = {0}; /* it lasts as long as the process */
    struct launch launch;
    struct process_request request;
    struct process_result result = {.ending = PROCESS_NOT_STARTED};
    struct task task = {
        .arena = &arena,
        .launch = &launch,
        .control = fds->items[REQUEST_FD_CONTROL],
        .own = own_descriptors(header, fds),
    };
    if (record_file_read(launch_fd, &launch_record, &arena, &launch, &result.cause) &&
        record_file_read(fds->items[REQUEST_FD_RECORD], &process_request_record, &arena, &request,
                         &result.cause)) {
        result = run_request(&task, &request);
        if (result.ending == PROCESS_NOT_STARTED)
            log_warning("sandbox not started", LOG_STR("agent", launch.manifest.id),
                        LOG_TEXT("cause", result.cause.message));
    }
    fds_close(&task.own);
    ssize_t sent = send(task.control, &result, sizeof result, MSG_NOSIGNAL | MSG_DONTWAIT);
    sched_yield(); /* the worker may have woken on this CPU, and exiting takes a millisecond */
    child_clear_away(&task);
    return sent == sizeof result ? EXIT_SUCCESS : EXIT_FAILURE;
}

int keeper_main(int socket)
{
    prctl(PR_SET_NAME, "ocl-keeper");
    struct request_header header;
    struct fds fds = {0};
    if (!datagram_receive(socket, &header, sizeof header, &fds) || fds.count <= REQUEST_FD_STDIN)
        return EXIT_SUCCESS;
    int launch_fd = fds.items[--fds.count];
    return serve(launch_fd, &header, &fds);
}
