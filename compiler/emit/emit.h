/* Turns a program without errors into the bytes of an artifact and of its secrets file. */
#ifndef OCL_EMIT_EMIT_H
#define OCL_EMIT_EMIT_H

#include "compiler/lower/program.h"

/* Fills an empty buffer. Row n of the table is the program's binding n. Fails only if the result
 * would be larger than ARTIFACT_MAX_BYTES. */
MUST_USE bool emit_artifact(const struct program *program, struct buf *out, struct error *error);

/* Likewise, but only what routing and admission read, and fills in a view of it that borrows the
 * buffer and the program. It has no manifests and cannot describe its rows. The program may have
 * errors. */
MUST_USE bool emit_bare_view(const struct program *program, struct buf *out, struct artifact *view);

/* Adds nothing if the program has no literal secrets. */
void emit_secrets(const struct program *program, struct str artifact, struct buf *out);

#endif
