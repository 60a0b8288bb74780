/* Makes what another service said fit to log. Services echo keys: whole, in part, or masked. */
#ifndef OCL_TEXT_REDACT_H
#define OCL_TEXT_REDACT_H

#include "stdlib/base/vec.h"

/* The first 600 or so bytes of text, and " [cut]" if there are more. "[secret]" stands for each of
 * the secrets, for six bytes in a row from one, and for an echo such as "sk-****abcd". Ordinary
 * words stay even if they lie inside a secret, and so does a placeholder such as "ollama". */
struct str redact(struct arena *arena, struct str text, const struct strs *secrets);

#endif
