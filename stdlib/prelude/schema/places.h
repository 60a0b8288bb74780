/* What the name of a key says about its value. */
#ifndef OCL_PRELUDE_PLACES_H
#define OCL_PRELUDE_PLACES_H

#include "stdlib/base/str.h"

/* The value, and everything inside it, is secret. So is any value that may be a SecretRef. */
bool place_is_secret(struct str key);

/* The value is an id, or a list of them, which people tend to write without quotes. */
bool place_is_id(struct str key);

#endif
