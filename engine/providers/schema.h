/* A tool's JSON Schema, without what one model refuses in it. The tool still checks its arguments
 * against the whole schema. */
#ifndef OCL_PROVIDERS_SCHEMA_H
#define OCL_PROVIDERS_SCHEMA_H

#include "stdlib/artifact/model.h"

void schema_put(struct buf *out, const char *key, const struct model_quirks *quirks,
                struct str schema);

#endif
