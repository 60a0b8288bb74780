/* Keeps the secrets that a worker holds out of what its tools return.
 *
 * A config's "env", "headers" and "args" hold plain settings beside keys, and hiding "production"
 * in every file would corrupt it. So a value is hidden from all tools if its name or its shape says
 * that it is a credential, and otherwise only from the tools that it was given to. */
#ifndef OCL_TOOLS_MASK_H
#define OCL_TOOLS_MASK_H

#include "engine/wire/protocol.h"
#include "stdlib/artifact/manifest.h"

/* Adds the credentials among all of the worker's secrets to hidden. */
void mask_credentials(struct strs *hidden, struct arena *arena, const struct manifest *manifest,
                      const struct worker_secrets *secrets);

/* Adds a copy of one more key, unless it is a placeholder. */
void mask_key(struct strs *hidden, struct arena *arena, struct str key);

/* Adds the values of all of these. */
void mask_values(struct strs *hidden, struct arena *arena, const struct named_secrets *named,
                 const struct worker_secrets *secrets);

/* Puts "[secret]" in place of each hidden value. The result is text itself if there is none. */
struct str mask_apply(const struct strs *hidden, struct arena *arena, struct str text);

#endif
