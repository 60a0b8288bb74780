/* Rows of the decision table, in words. All text is safe for a terminal. */
#ifndef OCL_OUTPUT_DESCRIBE_H
#define OCL_OUTPUT_DESCRIBE_H

#include "stdlib/artifact/table.h"

struct str describe_text(struct arena *arena, struct str text);

/* The id, or "(nobody)". */
struct str describe_agent(const struct artifact *artifact, uint32_t agent);

/* All that a match asks but its channel, such as "#support, server 123". */
struct str describe_match(struct arena *arena, const struct match *match);

#endif
