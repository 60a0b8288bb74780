/* Sandboxed processes, as a worker sees them. A worker cannot run a program, so it asks the
 * spawner, which forks a keeper for each request. The keeper builds the sandbox, holds the process
 * to its limits, and ends it with all its children when it exits, is released, or the worker dies.
 *
 * Starting never fails at once: every failure arrives from the loop, as PROCESS_NOT_STARTED. */
#ifndef OCL_SANDBOX_PROCESS_H
#define OCL_SANDBOX_PROCESS_H

#include "engine/os/datagram.h"
#include "engine/os/loop.h"
#include "engine/sandbox/launch.h"
#include "engine/sandbox/request.h"

enum { PROCESS_MAX_FDS = 5 };

/* A worker's way to the spawner. */
struct launcher {
    struct event_base *loop;
    const struct launch *launch;
    int spawner_fd;
};

struct process;

/* Called once, from the loop. It may release the process. Its pipes may still hold output. */
typedef void process_ended(void *context, const struct process_result *result);

/* fds become the process's descriptors 0, 1, 2 and so on; one that is -1 or left out, up to 2, is
 * /dev/null. Use pipe2() or a stream socketpair(). The request and fds are borrowed for the call
 * alone, so close the process's ends afterwards. */
struct process *process_start(const struct launcher *launcher,
                              const struct process_request *request, const struct fds *fds,
                              process_ended *ended, void *context);

/* Kills it if it still runs, and never calls back. Accepts NULL. */
void process_release(struct process **process);

/* A process whose input is fed to it and whose output is collected. */
struct capture;

struct capture_options {
    struct str input;    /* copied */
    bool more_input;     /* standard input stays open, for capture_write() */
    bool merge_errors;   /* standard error goes to the output */
    size_t output_limit; /* for both together, at which it is killed; 0 for the manifest's */
};

struct captured {
    struct buf output; /* raw bytes, which need not be UTF-8 */
    struct buf errors;
    bool ended;
    struct process_result result; /* once it has ended */
};

/* Called once, from the loop, when it has ended and all its output is in. It may release the
 * capture. */
typedef void capture_done(void *context, const struct captured *captured);

struct capture *capture_start(const struct launcher *launcher,
                              const struct process_request *request,
                              const struct capture_options *options, capture_done *done,
                              void *context);

/* What there is so far. Valid until the capture is released. */
const struct captured *capture_peek(const struct capture *capture);

/* Queues more input, and ends the input after it if last. False if the input is closed or full. */
MUST_USE bool capture_write(struct capture *capture, struct str input, bool last);

/* Ends it as PROCESS_STOPPED, unless it has ended. Its output stays. */
void capture_kill(struct capture *capture);

/* Kills it if it still runs, and never calls back. Accepts NULL. */
void capture_release(struct capture **capture);

#endif
