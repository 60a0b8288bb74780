/* Finds the programs that a manifest lets an agent run, and what each must see to work. */
#ifndef OCL_GATEWAY_RUNTIME_PROGRAMS_H
#define OCL_GATEWAY_RUNTIME_PROGRAMS_H

#include "engine/gateway/runtime/survey.h"

/* The one beside the artifact is shown to JavaScript skills. */
#define MODULES "/node_modules"

/* Fills the layout's system, shell, skills, servers and browser. */
void programs_find(const struct survey *survey, const struct manifest *manifest,
                   struct arena *arena, struct layout *layout);

/* What is shown with a canonical file of code: its folder, since it may load its neighbours, unless
 * that holds anything private. Then it is the file alone. */
struct str programs_code_root(const struct survey *survey, struct arena *arena, struct str file);

#endif
