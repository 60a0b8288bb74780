/* The container that a task runs in. Its name is a digest of its settings, its mounts and whose it
 * is, so it is reused for exactly as long as those stay the same. Its first process ends it when it
 * is idle or old, and the daemon then removes it, whether or not an engine still runs. */
#ifndef OCL_KEEPER_CONTAINER_H
#define OCL_KEEPER_CONTAINER_H

#include "engine/keeper/docker_api.h"
#include "engine/keeper/mount_plan.h"
#include "engine/keeper/task.h"

/* For a shell in the container: tells the first process that it is in use. */
#define CONTAINER_TOUCH "kill -USR1 1"

struct container {
    const struct task *task;
    struct docker *docker;
    struct mount_plan plan;
    struct str settings; /* members of the JSON that creates it */
    struct str name;
};

/* Calls nothing. Failures, here and below, are reported in docker->error. */
MUST_USE bool container_describe(struct container *container, const struct task *task,
                                 struct docker *docker);

/* Keeps other keepers from making it until the descriptor is closed. -1 on failure. */
int container_lock(const struct container *container);

/* Keeps other keepers from removing it to make room, likewise. */
int container_use(const struct container *container);

/* Replaces any that has its name with a running one, pulling the image if it is missing. At the
 * limit on guests' containers, a guest's takes the place of the oldest that is not in use. */
MUST_USE bool container_make(const struct container *container);

/* Kills all that runs in it. Leaves docker->error as it is. */
void container_remove(const struct container *container);

#endif
