/* Durations as OpenClaw writes them, such as "90s" and "1h30m". */
#ifndef OCL_LOWER_DURATION_H
#define OCL_LOWER_DURATION_H

#include "stdlib/base/str.h"

/* The text is in lower case, and ends in a NUL. A bare number counts bare_unit seconds. 0 if it is
 * no duration. */
uint32_t duration_seconds(struct str text, uint32_t bare_unit);

#endif
