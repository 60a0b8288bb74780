/* Time and waits, in milliseconds. */
#ifndef OCL_OS_CLOCK_H
#define OCL_OS_CLOCK_H

#include "stdlib/base/str.h"

#include <stdint.h>

/* For intervals and deadlines: it never jumps. */
int64_t clock_steady_ms(void);

/* Since the Unix epoch. */
int64_t clock_wall_ms(void);

/* Such a time in ISO 8601, to the second and in UTC. The text lasts for its block. */
#define CLOCK_TEXT(wall_ms) clock_text((char[CLOCK_TEXT_BYTES]){0}, (int64_t)(wall_ms))

enum { CLOCK_TEXT_BYTES = sizeof "2000-01-01T00:00:00Z" };
struct str clock_text(char text[static CLOCK_TEXT_BYTES], int64_t wall_ms);

/* The wait after a failure: first_ms, doubled for each earlier failure, up to a minute. Up to a
 * quarter more is added at random, so that many who failed together do not return together. */
int64_t backoff_ms(uint32_t first_ms, unsigned earlier_failures);

#endif
