/* Time, in milliseconds. */
#ifndef OCL_CORE_CLOCK_H
#define OCL_CORE_CLOCK_H

#include <stdint.h>

/* For intervals and deadlines: it never jumps. */
int64_t clock_steady_ms(void);

/* Since the Unix epoch. */
int64_t clock_wall_ms(void);

#endif
