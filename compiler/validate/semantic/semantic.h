/* What OpenClaw checks beyond its schema. */
#ifndef OCL_VALIDATE_SEMANTIC_SEMANTIC_H
#define OCL_VALIDATE_SEMANTIC_SEMANTIC_H

#include "compiler/config/config.h"

/* Runs the rows of checks.def on config->root. */
void validate_semantics(struct config *config);

#endif
