/* All the descendants of the calling process, which must be their subreaper so that none can leave.
 */
#ifndef OCL_KEEPER_FAMILY_H
#define OCL_KEEPER_FAMILY_H

#include "engine/sandbox/request.h"
#include "stdlib/artifact/sandbox.h"

/* PROCESS_TOO_MANY or PROCESS_OUT_OF_MEMORY, or PROCESS_EXITED if they are within both limits. */
enum process_ending family_check(const struct sandbox_limits *limits);

/* Kills them and waits until none is left. */
void family_end(void);

bool family_size_exceeds(size_t processes);

#endif
