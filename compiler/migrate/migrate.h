/* Brings a config that was written for an older OpenClaw up to date, in memory. */
#ifndef OCL_MIGRATE_MIGRATE_H
#define OCL_MIGRATE_MIGRATE_H

#include "compiler/config/config.h"

/* Applies the rows of retired.def, and gives a roster its missing owner. Each change is reported,
 * and recorded in config->changes. */
void migrate(struct config *config, struct ast *root);

#endif
