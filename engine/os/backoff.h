/* How long to wait after a failure. */
#ifndef OCL_OS_BACKOFF_H
#define OCL_OS_BACKOFF_H

#include <stdint.h>

/* first_ms, doubled for each earlier failure, up to a minute. Up to a quarter more is added at
 * random, so that many who failed together do not return together. */
int64_t backoff_ms(uint32_t first_ms, unsigned earlier_failures);

#endif
