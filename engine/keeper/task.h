/* One process to run, after the request has been held against the launch file. */
#ifndef OCL_KEEPER_TASK_H
#define OCL_KEEPER_TASK_H

#include "engine/keeper/cgroup.h"
#include "engine/keeper/quota.h"
#include "engine/os/datagram.h"
#include "engine/sandbox/filter.h"
#include "engine/sandbox/view.h"

struct task {
    struct arena *arena;
    const struct launch *launch;
    struct process_owner caller;
    int control;    /* readable once the process is no longer wanted */
    struct fds own; /* its descriptors from 0 on; -1 for /dev/null */

    struct view view;
    struct strs argv;
    struct str command;      /* of a shell, which is also the last of argv */
    filter_function *filter; /* in place of argv */
    struct variables env;    /* a later one replaces an earlier one */
    bool network;
    bool nests;                   /* it builds sandboxes of its own */
    struct sandbox_limits limits; /* a timeout of 0 is none */
    struct quota quota;
    struct cgroup cgroup; /* made when a child starts */
};

/* Fills the second half of a task. Refuses what the manifest does not grant. */
MUST_USE bool task_prepare(struct task *task, const struct process_request *request,
                           struct error *error);

/* The variables as NAME=value, each name once. */
struct strs task_environment(const struct task *task);

/* Sets the ending, and a cause that names the limit behind it. */
void task_stopped(const struct task *task, enum process_ending ending,
                  struct process_result *result);

/* A way to run a task. It returns when nothing of the task is left. False, with result->cause set,
 * means that nothing ran. */
typedef bool task_runner(struct task *task, struct process_result *result);

task_runner host_run, bubblewrap_run, docker_run;

#endif
