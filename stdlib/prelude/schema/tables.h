/* Compiles a JSON Schema without references into the tables of schema.h. */
#ifndef OCL_PRELUDE_TABLES_H
#define OCL_PRELUDE_TABLES_H

#include "stdlib/base/buf.h"
#include "stdlib/base/json_reader.h"

/* Appends their C definitions. A keyword that the tables cannot express is an error. */
MUST_USE bool tables_write(struct buf *out, struct json_object *schema, struct error *error);

/* Appends the definition of a char array. */
void tables_write_text(struct buf *out, const char *name, struct str text);

#endif
