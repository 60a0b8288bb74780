/* Asks the operator's own program for secrets, by OpenClaw's protocol for "exec" providers. It
 * blocks until the program ends. */
#ifndef OCL_GATEWAY_RUNTIME_SECRET_PROGRAM_H
#define OCL_GATEWAY_RUNTIME_SECRET_PROGRAM_H

#include "engine/gateway/runtime/vault.h"
#include "stdlib/base/map.h"

/* The answers so far, so that one run of a program serves all of its provider's secrets. Set the
 * first two members of a zeroed one. */
struct secret_programs {
    const struct vault *vault;
    const struct secret_ref *refs_end; /* of the array of those that will be asked for */
    struct arena arena;
    struct map answers; /* by the secret's name */
};

void secret_programs_release(struct secret_programs *programs);

/* ref lies in that array. */
MUST_USE bool secret_program_ask(struct secret_programs *programs, const struct secret_ref *ref,
                                 struct str program, struct buf *value, struct error *error);

#endif
