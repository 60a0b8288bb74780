/* What the rules about a stranger's reach share. */
#ifndef OCL_LINT_EXPOSURE_H
#define OCL_LINT_EXPOSURE_H

#include "compiler/lint/lint.h"

/* Whether it is a stranger's, and ends at an agent. */
bool exposure_is_strangers(const struct lint *lint, const struct reach_path *path);

typedef void exposure_check(struct lint *lint, const struct reach_path *path);

/* Visits each such path, the shortest first. */
void exposure_each_strangers_path(struct lint *lint, exposure_check *check);

/* Why a path's commands run on the host with nobody asked, or NULL if they do not. */
const char *exposure_host_shell(struct lint *lint, const struct reach_path *path);

/* Reports a path step by step, from its channel to a tool. */
void exposure_report(struct lint *lint, const struct reach_path *path, const char *harm,
                     const char *tool, const char *why);

#endif
