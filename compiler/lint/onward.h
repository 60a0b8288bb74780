/* Where a path goes on to, when its agent can ask another or start one as a sub-agent. */
#ifndef OCL_LINT_ONWARD_H
#define OCL_LINT_ONWARD_H

#include "compiler/lint/reach.h"

/* Fills in reach->onward from reach->paths. Senders of one kind on one channel, from whom the same
 * is withheld, get one path to each agent: a shortest one. */
void onward_analyse(struct reach *reach, const struct program *program);

/* The agents and tools on the way: "agent 'a' -> sessions_send -> agent 'b'". */
struct str onward_describe(struct arena *arena, const struct reach_path *path);

#endif
