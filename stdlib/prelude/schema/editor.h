/* The schema describes a config once it is loaded. An editor sees the file as it is written. */
#ifndef OCL_PRELUDE_EDITOR_H
#define OCL_PRELUDE_EDITOR_H

#include "stdlib/base/json_reader.h"

/* Makes the schema take an $include for any object or array, and a bare integer for an id. */
void editor_widen(struct json_object *schema);

#endif
