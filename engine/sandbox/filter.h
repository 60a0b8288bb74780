/* Work on hostile input that may take too long or crash, such as parsing HTML. A filter is a
 * function of the engine that runs in a process of its own, under the limits of a command, where it
 * can compute but open nothing. A new one is one function and one row in filters.def. Run it with
 * capture_start() and PROCESS_FILTER. */
#ifndef OCL_SANDBOX_FILTER_H
#define OCL_SANDBOX_FILTER_H

#include "stdlib/base/buf.h"
#include "stdlib/base/error.h"

/* input is all of standard input. An error goes to standard error, with exit status 1. */
typedef bool filter_function(struct str input, struct buf *output, struct error *error);

#define FILTER(name) filter_function name##_filter;
#include "engine/sandbox/filters.def"
#undef FILTER

#endif
