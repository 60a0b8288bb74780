/* JSON from other programs, read with json-c. The getters take any value, NULL included, and treat
 * a member that is absent, null or of another type alike. Their results borrow from the tree. */
#ifndef OCL_BASE_JSON_READER_H
#define OCL_BASE_JSON_READER_H

#include "stdlib/base/error.h"
#include "stdlib/base/str.h"

#include <json-c/json_object.h>

enum { JSON_MAX_DEPTH = 128 };

/* One JSON value in valid UTF-8; a leading byte order mark is skipped. json-c lets some slips pass,
 * such as a key in single quotes or a raw control character in a string, so hand on json_text() of
 * the result and never the text itself. Returns NULL with the error set on failure, and also for a
 * bare null. Release with json_release(). */
struct json_object *json_parse(struct str text, struct error *error);
/* The same, but anything other than an object is an error. */
struct json_object *json_parse_object(struct str text, struct error *error);
void json_release(struct json_object **value);

struct json_object *json_get(struct json_object *object, const char *key);
struct str json_get_str(struct json_object *object, const char *key);
int64_t json_get_int(struct json_object *object, const char *key, int64_t otherwise);
bool json_get_bool(struct json_object *object, const char *key);

/* NUL-terminated; empty unless the value is a string. */
struct str json_str(struct json_object *value);

/* 0 and NULL unless the value is an array that is long enough. */
size_t json_count(struct json_object *array);
struct json_object *json_at(struct json_object *array, size_t index);

/* The value as compact JSON; empty for NULL. */
struct str json_text(struct json_object *value);

#endif
