/* SHA-256, by libcrypto. */
#ifndef OCL_TEXT_SHA256_H
#define OCL_TEXT_SHA256_H

#include "stdlib/base/arena.h"

enum { SHA256_HEX_DIGITS = 64 };

/* In lower case. */
struct str sha256_hex(struct arena *arena, struct str bytes);
bool sha256_is_hex(struct str text);

#endif
