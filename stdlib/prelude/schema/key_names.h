/* What the name of a key says about its value. */
#ifndef OCL_PRELUDE_KEY_NAMES_H
#define OCL_PRELUDE_KEY_NAMES_H

#include "stdlib/base/str.h"

/* The value, and everything inside it, is secret. So is any value that may be a SecretRef. */
bool key_name_is_secret(struct str key);

/* The value is an id, or a list of them, which people tend to write without quotes. */
bool key_name_is_id(struct str key);

#endif
