#include "engine/providers/schema.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <json-c/linkhash.h>

/* Only these hold schemas. Elsewhere, a keyword's name is a property's or part of a value. */
static const char *const holds_schemas[] = {"items",
                                            "prefixItems",
                                            "additionalProperties",
                                            "propertyNames",
                                            "contains",
                                            "anyOf",
                                            "oneOf",
                                            "allOf",
                                            "not",
                                            "if",
                                            "then",
                                            "else",
                                            NULL};
static const char *const holds_named_schemas[] = {"properties", "patternProperties", "$defs",
                                                  "definitions", NULL};

/* Each alternative takes the type that stood beside them. */
static void move_type_into(struct json_object *schema, struct json_object *alternatives)
{
    struct json_object *type = json_get(schema, "type");
    for (size_t i = 0; type && i < json_count(alternatives); i++) {
        struct json_object *alternative = json_at(alternatives, i);
        if (json_object_is_type(alternative, json_type_object) && !json_get(alternative, "type"))
            json_object_object_add(alternative, "type", json_object_get(type));
    }
    json_object_object_del(schema, "type");
}

static bool is_refused(struct json_object *schema, const char *keyword,
                       const struct model_quirks *quirks)
{
    bool beside_reference =
        json_get(schema, "$ref") && keyword[0] != '$' && strcmp(keyword, "definitions") != 0;
    return strs_contain(&quirks->refused_keywords, str_from(keyword)) ||
           (quirks->lone_references && beside_reference);
}

static void clean(struct json_object *schema, const struct model_quirks *quirks);

static void clean_members(struct json_object *object, const struct model_quirks *quirks)
{
    const struct lh_table *members = json_object_get_object(object);
    for (struct lh_entry *at = members ? members->head : NULL; at; at = at->next)
        clean(lh_entry_v(at), quirks);
}

/* Also takes a list of schemas. */
static void clean(struct json_object *schema, const struct model_quirks *quirks)
{
    for (size_t i = 0; i < json_count(schema); i++)
        clean(json_at(schema, i), quirks);
    if (!json_object_is_type(schema, json_type_object))
        return;
    if (quirks->lone_references && json_get(schema, "anyOf"))
        move_type_into(schema, json_get(schema, "anyOf"));
    json_object_object_foreach (schema, keyword, value) {
        if (is_refused(schema, keyword, quirks))
            json_object_object_del(schema, keyword);
        else if (record_enum_value(holds_schemas, str_from(keyword)) >= 0)
            clean(value, quirks);
        else if (record_enum_value(holds_named_schemas, str_from(keyword)) >= 0)
            clean_members(value, quirks);
    }
}

void schema_put(struct buf *out, const char *key, const struct model_quirks *quirks,
                struct str schema)
{
    struct error ignored;
    bool has_doubt = quirks->lone_references &&
                     (str_contains(schema, STR("$ref")) || str_contains(schema, STR("anyOf")));
    VEC_EACH (keyword, &quirks->refused_keywords)
        has_doubt |= str_contains(schema, *keyword);
    AUTO(json_release) struct json_object *tree = has_doubt ? json_parse(schema, &ignored) : NULL;
    clean(tree, quirks);
    json_put_raw(out, key, str_or(json_text(tree), schema));
}
