/* One thread beside the event loop, which does tasks in the order given. */
#ifndef OCL_OS_BACKGROUND_H
#define OCL_OS_BACKGROUND_H

#include "engine/os/loop.h"
#include "stdlib/base/error.h"

#include <sys/queue.h>

/* From background_run() until done is called, the loop must leave alone what work uses. */
struct background_task {
    void (*work)(struct background_task *task); /* on the thread */
    void (*done)(struct background_task *task); /* then on the loop */
    STAILQ_ENTRY(background_task) link;
};

struct background;

/* NULL on failure. */
struct background *background_new(struct event_base *loop, struct error *error);

void background_run(struct background *background, struct background_task *task);

/* Does the tasks that are left and calls their done, which must start no other. Accepts NULL. */
void background_free(struct background *background);

#endif
