/* The commands that a worker runs. One that outlives its call stays as a job, which only its own
 * conversation can find, until it is removed, crowded out by newer ones, or the worker stops. */
#ifndef OCL_TOOLS_SHELL_JOBS_H
#define OCL_TOOLS_SHELL_JOBS_H

#include "engine/os/loop.h"
#include "engine/sandbox/process.h"
#include "engine/tools/tool.h"
#include "stdlib/base/json_reader.h"

struct shell_job {
    struct arena arena;
    struct tool_host *host;
    struct shell_job *older;
    struct process_owner owner;
    struct str turn; /* that left it running */
    struct str id;   /* empty until it is left running */
    struct str command;
    struct capture *capture;
    size_t seen;             /* bytes of output that the model has had */
    struct tool_run *waiter; /* the call that job_report() will end */
    struct timer patience;
};

/* With keep_input, standard input stays open for the process tool. */
struct shell_job *job_start(struct tool_host *host, const struct process_request *request,
                            bool keep_input);

/* Ends the run with the job's state and new output, once the job has ended or this time has passed.
 * A negative time waits for the end. */
void job_report(struct shell_job *job, struct tool_run *run, int64_t wait_ms);

/* Kills it if it still runs. */
void job_remove(struct shell_job *job);

/* Removes those that this turn left running. */
void jobs_stop_turn(struct tool_host *host, struct str turn);

/* The next of this turn's jobs, newest first; after is NULL for the first. */
struct shell_job *job_next(const struct tool_run *run, const struct shell_job *after);

/* Whether this turn may leave one more running. */
bool job_has_room(const struct tool_run *run);

/* "running", "exit code 3" and the like. */
struct str job_state(const struct shell_job *job, struct arena *arena);

/* Appends output as valid text that fits a tool's result, keeping its start and its end. */
void job_add_output(struct buf *out, const struct tool_run *run, struct str output);

#endif
