/* Base64, by libcrypto. Both functions append, and take less than 1 GiB. */
#ifndef OCL_CORE_BASE64_H
#define OCL_CORE_BASE64_H

#include "stdlib/base/buf.h"

void base64_encode(struct buf *out, struct str bytes);

/* Line breaks are skipped. */
MUST_USE bool base64_decode(struct buf *out, struct str text);

#endif
