/* Turns OpenClaw's JSON Schema into ours, by applying the patches of an overlay file.
 *
 * An overlay has "definitions", for "$ref" to name, and "patches". Each patch has "at", a list of
 * paths (keys joined by dots, with * for any key or item), and one of:
 *     "add"  members for the object there
 *     "or"   one more form that the value there may take
 *     "set"  keywords of the schema there
 * In a patch, {"$copy": PATH} stands for the schema at that path as it is by then. */
#ifndef OCL_PRELUDE_OVERLAY_H
#define OCL_PRELUDE_OVERLAY_H

#include "stdlib/base/json_reader.h"

/* Set on what an overlay of extensions has added. */
#define OVERLAY_MARK "x-ocl-engine"

/* Replaces each "$ref" by what it names, and drops the definitions. Also drops from "required" the
 * keys that have a default, which OpenClaw fills in. */
MUST_USE bool overlay_prepare(struct json_object *schema, struct error *error);

MUST_USE bool overlay_apply(struct json_object *schema, struct json_object *overlay,
                            bool is_extension, struct error *error);

#endif
