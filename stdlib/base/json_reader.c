#include "stdlib/base/json_reader.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <json-c/json_tokener.h>
#include <json-c/linkhash.h>
#include <limits.h>

static void free_tokener(struct json_tokener **tokener)
{
    json_tokener_free(*tokener);
}

/* json-c takes NaN, Infinity, "1." and "-.5" even when it is strict, and prints them as they came.
 */
static bool is_json_fraction(const char *text)
{
    text += *text == '-';
    size_t digits = strspn(text, "0123456789");
    return digits && (digits == 1 || *text != '0') &&
           (text[digits] != '.' || isdigit((unsigned char)text[digits + 1]));
}

static bool has_only_json_numbers(struct json_object *value)
{
    if (json_object_is_type(value, json_type_double)) {
        const char *written = json_object_get_userdata(value);
        return written && is_json_fraction(written);
    }
    bool sound = true;
    for (size_t i = 0, count = json_count(value); sound && i < count; i++)
        sound = has_only_json_numbers(json_object_array_get_idx(value, i));
    const struct lh_table *members = json_object_get_object(value);
    for (struct lh_entry *at = members ? members->head : NULL; sound && at; at = at->next)
        sound = has_only_json_numbers(lh_entry_v(at));
    return sound;
}

struct json_object *json_parse(struct str text, struct error *error)
{
    str_consume(&text, STR("\xef\xbb\xbf"));
    /* json-c's own check lets overlong sequences through. */
    if (text.len >= INT_MAX || !utf8_valid(text)) {
        error_format(error, 0, "not valid UTF-8");
        return NULL;
    }
    AUTO(free_tokener)
    struct json_tokener *tokener = allocated(json_tokener_new_ex(JSON_MAX_DEPTH));
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    struct json_object *value = json_tokener_parse_ex(tokener, str_ptr(text), (int)text.len);
    size_t end = json_tokener_get_parse_end(tokener);
    /* A bare number ends only where the input does, which json-c learns from a NUL. */
    if (json_tokener_get_error(tokener) == json_tokener_continue)
        value = json_tokener_parse_ex(tokener, "", 1);
    if (value && end == text.len) {
        if (!has_only_json_numbers(value)) {
            json_release(&value);
            error_format(error, 0, "not valid JSON: it has a malformed number, NaN or Infinity");
        }
        return value;
    }

    enum json_tokener_error cause = json_tokener_get_error(tokener);
    json_object_put(value);
    error_format(error, 0, "not valid JSON: %s at byte %zu",
                 cause ? json_tokener_error_desc(cause) : "unexpected value", end);
    return NULL;
}

struct json_object *json_parse_object(struct str text, struct error *error)
{
    struct json_object *value = json_parse(text, error);
    if (value && !json_object_is_type(value, json_type_object)) {
        json_release(&value);
        error_format(error, 0, "not a JSON object");
    }
    return value;
}

void json_release(struct json_object **value)
{
    json_object_put(*value);
    *value = NULL;
}

struct json_object *json_get(struct json_object *object, const char *key)
{
    struct json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return member;
}

struct str json_get_str(struct json_object *object, const char *key)
{
    return json_str(json_get(object, key));
}

int64_t json_get_int(struct json_object *object, const char *key, int64_t otherwise)
{
    struct json_object *member = json_get(object, key);
    bool number =
        json_object_is_type(member, json_type_int) || json_object_is_type(member, json_type_double);
    return number ? json_object_get_int64(member) : otherwise;
}

bool json_get_bool(struct json_object *object, const char *key)
{
    struct json_object *member = json_get(object, key);
    return json_object_is_type(member, json_type_boolean) && json_object_get_boolean(member);
}

struct str json_str(struct json_object *value)
{
    if (!json_object_is_type(value, json_type_string))
        return STR("");
    return (struct str){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
}

size_t json_count(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

struct json_object *json_at(struct json_object *array, size_t index)
{
    return index < json_count(array) ? json_object_array_get_idx(array, index) : NULL;
}

struct str json_text(struct json_object *value)
{
    struct str text = STR("");
    if (value)
        text.ptr = json_object_to_json_string_length(
            value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE, &text.len);
    return text;
}
