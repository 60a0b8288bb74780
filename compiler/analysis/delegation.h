/* Where a path goes on to, when its agent can ask another or start one as a sub-agent. */
#ifndef OCL_ANALYSIS_DELEGATION_H
#define OCL_ANALYSIS_DELEGATION_H

#include "compiler/analysis/reach.h"

/* Fills in reach->delegated from reach->paths. Senders of one kind on one channel, from whom the
 * same is withheld, get one path to each agent: a shortest one. */
void delegation_analyse(struct reach *reach, const struct program *program);

/* The agents and tools on the way: "agent 'a' -> sessions_send -> agent 'b'". */
struct str delegation_describe(struct arena *arena, const struct reach_path *path);

#endif
