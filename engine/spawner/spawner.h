/* The process that forks workers, and the keepers of their sandboxes. It is forked first and wipes
 * its environment, so a worker starts with no secret in its memory and gets only its own, from the
 * gateway. */
#ifndef OCL_SPAWNER_SPAWNER_H
#define OCL_SPAWNER_SPAWNER_H

#include "stdlib/base/error.h"
#include "stdlib/base/str.h"

#include <sys/types.h>

/* The gateway's handle on it. The socket becomes readable only if the spawner dies. */
struct spawner {
    int socket;
    pid_t pid;
};

/* Call it before any secret is read, with the signals that the gateway handles already blocked. */
MUST_USE bool spawner_start(struct spawner *spawner, struct error *error);

/* Returns the gateway's end of a socket to the new worker, or -1. launch is an encoded struct
 * launch, and id is the caller's name for the worker. The socket ends when the worker does. */
int spawner_spawn(const struct spawner *spawner, uint64_t id, struct str launch,
                  struct error *error);

void spawner_kill(const struct spawner *spawner, uint64_t id);

/* Waits for it and its workers to end. Close the workers' sockets first. */
void spawner_stop(struct spawner *spawner);

#endif
