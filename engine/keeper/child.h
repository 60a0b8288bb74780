/* A keeper's child on this host: bubblewrap, or a program that runs without a sandbox. */
#ifndef OCL_KEEPER_CHILD_H
#define OCL_KEEPER_CHILD_H

#include "engine/keeper/mount_plan.h"
#include "engine/keeper/task.h"

struct child {
    struct task *task;
    struct strs argv;
    struct strs env;
    struct str cwd;
    VEC(int) fds;                  /* its descriptors, from 0 on; -1 for /dev/null */
    uint32_t overhead;             /* processes that are not the task's own */
    const struct mount_plan *plan; /* or NULL */
    struct sandbox_limits limits;  /* the task's, with the overhead */
    pid_t pid;
};

/* One that has nothing yet but the task's descriptors, which it takes. */
struct child child_for(struct task *task);

/* Hands it a descriptor, and returns the number that it will know it by, as text. */
struct str child_give(struct child *child, int fd);

/* It leads a new process group, and has no descriptor or signal setting of the engine's. The
 * keeper's copies of what it was given are closed. */
MUST_USE bool child_start(struct child *child, struct error *error);

/* Waits until it exits, passes a limit or is no longer wanted, and then ends all that it started.
 */
void child_watch(struct child *child, struct process_result *result);

/* Waits for what bubblewrap left of its own, and removes the task's control group. */
void child_clear_away(const struct task *task);

#endif
