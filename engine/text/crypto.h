/* What libcrypto does for us: SHA-256, and comparing a secret. */
#ifndef OCL_TEXT_CRYPTO_H
#define OCL_TEXT_CRYPTO_H

#include "stdlib/base/arena.h"
#include "stdlib/base/str.h"

enum { SHA256_HEX_DIGITS = 64 };

/* In lower case. */
struct str sha256_hex(struct arena *arena, struct str bytes);
bool sha256_is_hex(struct str text);

/* Its time does not tell how much of a guess was right. Nothing matches an empty secret. */
bool secret_matches(struct str given, struct str secret);

#endif
