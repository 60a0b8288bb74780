/* OpenRouter's reasoning_details, which arrive in fragments and must go back whole. */
#ifndef OCL_WIRE_REASONING_DETAILS_H
#define OCL_WIRE_REASONING_DETAILS_H

#include "stdlib/base/json_reader.h"

/* A new array, in which the words of one detail's fragments add up and a late signature is taken.
 * It changes the fragments. */
struct json_object *reasoning_details_join(struct json_object *fragments);

#endif
