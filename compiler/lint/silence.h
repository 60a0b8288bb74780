/* Comments that silence a rule: "// occ: ignore RULE", then any reason.
 *
 * After other text, such a comment is for its own line; otherwise it is for the next line that has
 * any. It silences that rule's warnings and notes on the line, and inside a value that starts
 * there. */
#ifndef OCL_LINT_SILENCE_H
#define OCL_LINT_SILENCE_H

#include "compiler/config/config.h"

/* Suppresses the findings, and reports each comment that silences none. */
void silence_apply(struct config *config);

#endif
