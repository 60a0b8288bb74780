#include "stdlib/prelude/schema/editor.h"

#include "stdlib/base/alloc.h"
#include "stdlib/prelude/schema/key_names.h"

#include <json-c/json_tokener.h>
#include <json-c/linkhash.h>

#define NEEDS_INCLUDE "[\"$include\"]"

static void set(struct json_object *schema, const char *keyword, const char *json)
{
    json_object_object_add(schema, keyword, allocated(json_tokener_parse(json)));
}

static void move(struct json_object *from, const char *keyword, struct json_object *to,
                 const char *new_keyword)
{
    struct json_object *value = json_object_get(json_get(from, keyword));
    json_object_object_del(from, keyword);
    if (value)
        json_object_object_add(to, new_keyword, value);
}

/* The included file may hold the keys that are required. */
static void let_object_include(struct json_object *schema)
{
    if (!json_get(schema, "properties"))
        set(schema, "properties", "{}");
    set(json_get(schema, "properties"), "$include", "{\"type\": [\"string\", \"array\"]}");
    if (json_get(schema, "if") ||
        (!json_get(schema, "required") && !json_get(schema, "propertyNames")))
        return;
    set(schema, "if", "{\"required\": " NEEDS_INCLUDE "}");
    set(schema, "else", "{}");
    move(schema, "required", json_get(schema, "else"), "required");
    move(schema, "propertyNames", json_get(schema, "else"), "propertyNames");
}

static void widen(struct json_object *schema, bool is_id)
{
    if (!json_object_is_type(schema, json_type_object))
        return;
    /* A lone $include fits every branch. */
    move(schema, "oneOf", schema, "anyOf");
    struct json_object *branches = json_get(schema, "anyOf");
    for (size_t i = 0; i < json_count(branches); i++)
        widen(json_at(branches, i), is_id);
    widen(json_get(schema, "items"), is_id);
    widen(json_get(schema, "additionalProperties"), false);
    if (json_get(schema, "properties")) {
        json_object_object_foreach (json_get(schema, "properties"), key, member)
            widen(member, key_name_is_id(str_from(key)));
    }

    struct str type = json_get_str(schema, "type");
    if (str_is(type, "object")) {
        let_object_include(schema);
    } else if (str_is(type, "array")) {
        set(schema, "type", "[\"array\", \"object\"]");
        set(schema, "required", NEEDS_INCLUDE);
    } else if (str_is(type, "string") && is_id) {
        set(schema, "type", "[\"string\", \"integer\"]");
    }
}

void editor_widen(struct json_object *schema)
{
    widen(schema, false);
}
