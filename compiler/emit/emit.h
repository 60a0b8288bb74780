/* Turns a program without errors into the bytes of an artifact and of its secrets file. */
#ifndef OCL_EMIT_EMIT_H
#define OCL_EMIT_EMIT_H

#include "compiler/lower/program.h"

/* Fills an empty buffer. Row n of the table is the program's binding n. Fails only if the result
 * would be larger than ARTIFACT_MAX_BYTES. */
MUST_USE bool emit_artifact(const struct program *program, struct buf *out, struct error *error);

/* Adds nothing if the program has no literal secrets. */
void emit_secrets(const struct program *program, struct str artifact, struct buf *out);

#endif
