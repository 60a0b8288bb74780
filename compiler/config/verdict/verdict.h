/* What OpenClaw checks beyond its schema. */
#ifndef OCL_CONFIG_VERDICT_H
#define OCL_CONFIG_VERDICT_H

#include "compiler/config/config.h"

/* Runs the rows of checks.def on config->root. */
void verdict(struct config *config);

#endif
