/* Checks a secret that a caller presents. */
#ifndef OCL_TEXT_SECRET_H
#define OCL_TEXT_SECRET_H

#include "stdlib/base/str.h"

/* Its time does not tell how much of a guess was right. Nothing matches an empty secret. */
bool secret_matches(struct str given, struct str secret);

#endif
