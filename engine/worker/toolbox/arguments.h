/* Checks a tool's arguments against the part of JSON Schema that says what shape they have: type,
 * enum, minimum, maximum, required, properties, additionalProperties and items. */
#ifndef OCL_WORKER_TOOLBOX_ARGUMENTS_H
#define OCL_WORKER_TOOLBOX_ARGUMENTS_H

#include "stdlib/base/json_reader.h"

/* The error is for the model to read. Models fill optional members with null, so those are removed
 * rather than refused. */
MUST_USE bool arguments_check(struct json_object *arguments, struct json_object *schema,
                              struct error *error);

/* Whether a value has the schema's type and is among its choices, whatever lies inside it. */
bool arguments_match_kind(struct json_object *value, struct json_object *schema);

#endif
