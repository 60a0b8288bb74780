/* A message, written as the options of "occ route", so that a reader can try it. */
#ifndef OCL_OUTPUT_EXAMPLE_H
#define OCL_OUTPUT_EXAMPLE_H

#include "stdlib/artifact/admission.h"

/* Quoted for a shell and NUL-terminated. The sender may be NULL. */
struct str example_options(struct arena *arena, const struct route_input *message,
                           const struct sender *sender);

#endif
