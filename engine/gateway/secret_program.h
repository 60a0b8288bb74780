/* Asks the operator's own program for a secret, by OpenClaw's protocol for "exec" providers. It
 * blocks until the program ends. */
#ifndef OCL_GATEWAY_SECRET_PROGRAM_H
#define OCL_GATEWAY_SECRET_PROGRAM_H

#include "engine/gateway/vault.h"

MUST_USE bool secret_program_ask(const struct vault *vault, const struct secret_ref *ref,
                                 struct str program, struct str id, struct buf *value,
                                 struct error *error);

#endif
