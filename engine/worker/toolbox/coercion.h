/* Takes a tool's arguments as a model meant them. Models quote numbers and booleans, put lists and
 * objects inside strings, and give a number for a string. Only the schema decides, and a value that
 * may fit it is never changed. */
#ifndef OCL_WORKER_TOOLBOX_COERCION_H
#define OCL_WORKER_TOOLBOX_COERCION_H

#include "stdlib/base/json_reader.h"

/* As json_parse_object(), but the object may be encoded twice, and no text is an empty one. */
struct json_object *coercion_parse(struct str text, struct error *error);

/* Converts what lies inside the object. What cannot be made to fit is left for the check. */
void coercion_apply(struct json_object *arguments, struct json_object *schema);

#endif
