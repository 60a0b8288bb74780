#include "engine/worker/toolbox/arguments.h"

#include "stdlib/base/vec.h"

#include <json-c/json_util.h>
#include <json-c/linkhash.h>
#include <math.h>

static bool has_type(struct json_object *value, struct str type)
{
    switch (json_object_get_type(value)) {
    case json_type_int:
        return str_is(type, "integer") || str_is(type, "number");
    case json_type_double:
        return str_is(type, "number") ||
               (str_is(type, "integer") && fmod(json_object_get_double(value), 1) == 0);
    default:
        return str_is(type, json_type_to_name(json_object_get_type(value)));
    }
}

static bool fits_type(struct json_object *value, struct json_object *type)
{
    for (size_t i = 0; i < json_count(type); i++) {
        if (has_type(value, json_str(json_at(type, i))))
            return true;
    }
    return !type || has_type(value, json_str(type));
}

static bool is_listed(struct json_object *value, struct json_object *list)
{
    for (size_t i = 0; i < json_count(list); i++) {
        if (json_object_equal(value, json_at(list, i)))
            return true;
    }
    return false;
}

bool arguments_match_kind(struct json_object *value, struct json_object *schema)
{
    struct json_object *choices = json_get(schema, "enum");
    struct json_object *only = json_get(schema, "const");
    return fits_type(value, json_get(schema, "type")) && (!choices || is_listed(value, choices)) &&
           (!only || json_object_equal(value, only));
}

static bool check_range(struct json_object *value, struct json_object *schema, struct error *error)
{
    struct json_object *minimum = json_get(schema, "minimum");
    struct json_object *maximum = json_get(schema, "maximum");
    double number = json_object_get_double(value);
    if (minimum && number < json_object_get_double(minimum))
        return error_set(error, "must be at least %s", json_text(minimum).ptr);
    if (maximum && number > json_object_get_double(maximum))
        return error_set(error, "must be at most %s", json_text(maximum).ptr);
    return true;
}

static bool check_members(struct json_object *object, struct json_object *schema,
                          struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs nulls = {0};
    struct json_object *others = json_get(schema, "additionalProperties");
    if (json_get(schema, "patternProperties"))
        others = NULL; /* which members are the others is for the tool to say */
    bool closed =
        json_object_is_type(others, json_type_boolean) && !json_object_get_boolean(others);
    json_object_object_foreach (object, key, member) {
        struct json_object *rule = json_get(json_get(schema, "properties"), key);
        if (!rule && closed)
            return error_set(error, "there is no argument \"%s\"", key);
        if (!member && !fits_type(NULL, json_get(rule, "type")))
            strs_push(&arena, &nulls, arena_copy(&arena, str_from(key)));
        else if (!arguments_check(member, rule ? rule : others, error))
            return error_wrap(error, "\"%s\"", key);
    }
    VEC_EACH (name, &nulls)
        json_object_object_del(object, name->ptr);
    struct json_object *required = json_get(schema, "required");
    for (size_t i = 0; i < json_count(required); i++) {
        const char *name = json_str(json_at(required, i)).ptr;
        if (!json_object_object_get_ex(object, name, NULL))
            return error_set(error, "\"%s\" is required", name);
    }
    return true;
}

bool arguments_check(struct json_object *arguments, struct json_object *schema, struct error *error)
{
    struct json_object *type = json_get(schema, "type");
    struct json_object *choices = json_get(schema, "enum");
    if (!fits_type(arguments, type))
        return error_set(error, "must be of type %s", json_text(type).ptr);
    if (choices && !is_listed(arguments, choices))
        return error_set(error, "must be one of %s", json_text(choices).ptr);
    for (size_t i = 0; i < json_count(arguments); i++) {
        if (!arguments_check(json_at(arguments, i), json_get(schema, "items"), error))
            return error_wrap(error, "item %zu", i);
    }
    if (has_type(arguments, STR("number")))
        return check_range(arguments, schema, error);
    return !has_type(arguments, STR("object")) || check_members(arguments, schema, error);
}
