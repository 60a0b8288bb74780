/* Makes what another service said fit to log. Services echo keys, whole or in part. */
#ifndef OCL_CORE_REDACT_H
#define OCL_CORE_REDACT_H

#include "stdlib/base/vec.h"

/* The start of text, without any of the secrets or any run of six bytes from one. */
struct str redact(struct arena *arena, struct str text, const struct strs *secrets);

#endif
