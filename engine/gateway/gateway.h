/* The process that faces the world: it admits, stores and routes messages, holds the secrets, and
 * hands turns to workers. Only gateway.c sees all of its parts.  */
#ifndef OCL_GATEWAY_GATEWAY_H
#define OCL_GATEWAY_GATEWAY_H

#include "engine/gateway/runtime/options.h"
#include "engine/spawner/spawner.h"

#include <signal.h>

/* The signals that it reads. They must be blocked before the spawner is forked, so that one sent to
 * the whole process group drains the engine and does not kill its workers. */
sigset_t gateway_signals(void);
/* Blocks those, and sets what else the spawner and the workers are to inherit. */
void gateway_prepare_process(void);

/* Runs until it is told to stop, and stops the spawner. Returns an exit status from sysexits.h. */
int gateway_run(const struct options *options, struct spawner *spawner);

#endif
