/* occ route --batch: JSON Lines in and out, one answer for each line. */
#ifndef OCL_COMMANDS_ROUTE_BATCH_H
#define OCL_COMMANDS_ROUTE_BATCH_H

#include "compiler/commands/command.h"
#include "stdlib/artifact/artifact.h"

/* Answers standard input on standard output. A bad line gets an error for its answer, and makes the
 * result EXIT_FINDINGS. */
enum exit_status route_batch(const struct artifact *artifact);

#endif
