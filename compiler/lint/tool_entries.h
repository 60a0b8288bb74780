/* Single entries of the lists of tools, for the rules about them. */
#ifndef OCL_LINT_TOOL_ENTRIES_H
#define OCL_LINT_TOOL_ENTRIES_H

#include "compiler/lint/lint.h"
#include "compiler/lower/policy.h"

/* A list that has only this entry, or none if it is blank or not known here. */
struct tool_list tool_entry(struct lint *lint, const struct ast *node);

/* The built-in tools that the entries of a list reach together. */
uint64_t tool_entries_reach(struct lint *lint, const struct ast *list);

/* The built-in tools that an agent has in some session. */
uint64_t tools_of_agent(const struct agent *agent);

#endif
