/* The tools that "tools" and "toolsBySender" withhold from a place or a sender. */
#ifndef OCL_LOWER_SENDER_TOOLS_H
#define OCL_LOWER_SENDER_TOOLS_H

#include "compiler/lower/lower.h"

/* The scope that maps senders to tool sets, or SCOPE_NONE if there is no policy. The wildcard's
 * policies serve for those of whom the place says nothing. Either may be NULL. */
uint32_t sender_tools_of_place(struct lowering *lowering, struct str channel, struct ast *place,
                               struct ast *wildcard);

#endif
