/* Base64, by libcrypto. Each function takes less than 1 GiB, and appends if it has a buffer. */
#ifndef OCL_TEXT_BASE64_H
#define OCL_TEXT_BASE64_H

#include "stdlib/base/arena.h"
#include "stdlib/base/buf.h"

void base64_encode(struct buf *out, struct str bytes);
struct str base64_text(struct arena *arena, struct str bytes);

/* Line breaks are skipped. */
MUST_USE bool base64_decode(struct buf *out, struct str text);

#endif
