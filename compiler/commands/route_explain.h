/* Says in words where one message goes, and why no other binding took it. */
#ifndef OCL_COMMANDS_ROUTE_EXPLAIN_H
#define OCL_COMMANDS_ROUTE_EXPLAIN_H

#include "compiler/commands/pipeline.h"
#include "stdlib/artifact/admission.h"

/* The sender may be NULL. */
void route_explain(struct unit *unit, const struct route_input *input, const struct sender *sender,
                   struct buf *out);

#endif
