/* Each value is held against all the schemas that it might be meant for at once, so that unions
 * inside unions cost no backtracking. A NULL among them stands for a schema that takes anything. */
#include "engine/worker/toolbox/coercion.h"

#include "engine/worker/toolbox/arguments.h"
#include "stdlib/base/unicode.h"
#include "stdlib/base/vec.h"

#include <json-c/json_pointer.h>
#include <json-c/linkhash.h>

struct schemas {
    VEC_FIELDS(struct json_object *);
};

/* The schemas of one value. */
struct choices {
    struct json_object *root; /* that references start from */
    struct arena arena;
    struct schemas plain; /* neither unions nor references */
    struct schemas seen;
};

static void choices_release(struct choices *choices)
{
    arena_release(&choices->arena);
}

static struct json_object *referent(struct json_object *root, struct str reference)
{
    struct json_object *found = NULL;
    bool is_local = str_consume(&reference, STR("#"));
    return is_local && json_pointer_get(root, reference.ptr, &found) == 0 ? found : NULL;
}

/* To take allOf for a union errs towards leaving a value alone. */
static struct json_object *variants_of(struct json_object *schema)
{
    static const char *const unions[] = {"anyOf", "oneOf", "allOf"};
    for (size_t i = 0; i < COUNT_OF(unions); i++) {
        if (json_count(json_get(schema, unions[i])))
            return json_get(schema, unions[i]);
    }
    return NULL;
}

static void add_choice(struct choices *choices, struct json_object *schema, unsigned depth)
{
    VEC_EACH (seen, &choices->seen) {
        if (*seen == schema)
            return;
    }
    *VEC_PUSH(&choices->arena, &choices->seen) = schema;
    struct str reference = json_get_str(schema, "$ref");
    struct json_object *variants = variants_of(schema);
    if (json_get(schema, "type") || (!reference.len && !variants) || depth == JSON_MAX_DEPTH) {
        *VEC_PUSH(&choices->arena, &choices->plain) = schema;
    } else if (reference.len) {
        add_choice(choices, referent(choices->root, reference), depth + 1);
    } else {
        for (size_t i = 0; i < json_count(variants); i++)
            add_choice(choices, json_at(variants, i), depth + 1);
    }
}

static bool may_fit(struct json_object *value, const struct choices *choices)
{
    VEC_EACH (schema, &choices->plain) {
        if (arguments_match_kind(value, *schema))
            return true;
    }
    return false;
}

/* json-c reads an integer that is too large as the largest that it can hold. */
static bool has_lost_digits(struct json_object *value)
{
    return json_object_is_type(value, json_type_int) &&
           (json_object_get_uint64(value) == UINT64_MAX ||
            json_object_get_int64(value) == INT64_MIN);
}

static struct json_object *unquote(struct str text)
{
    struct error not_json;
    bool is_true = str_eq_ascii_nocase(text, STR("true"));
    if (is_true || str_eq_ascii_nocase(text, STR("false")))
        return allocated(json_object_new_boolean(is_true));
    struct json_object *value = json_parse(text, &not_json);
    if (has_lost_digits(value) || json_object_is_type(value, json_type_string))
        json_release(&value);
    return value;
}

/* The one other thing that a value could mean, or NULL. */
static struct json_object *other_reading(struct json_object *value)
{
    switch (json_object_get_type(value)) {
    case json_type_string:
        return unquote(unicode_trim(json_str(value)));
    case json_type_boolean:
    case json_type_double:
    case json_type_int:
        return has_lost_digits(value) ? NULL
                                      : allocated(json_object_new_string(json_text(value).ptr));
    default:
        return NULL;
    }
}

/* Tells the variants of a union apart, by the members that they require and by their tags. */
static bool is_meant_for(struct json_object *object, struct json_object *schema)
{
    struct json_object *required = json_get(schema, "required");
    for (size_t i = 0; i < json_count(required); i++) {
        const char *name = json_str(json_at(required, i)).ptr;
        struct json_object *rule = json_get(json_get(schema, "properties"), name);
        bool is_tag = json_str(json_get(rule, "const")).len ||
                      json_str(json_at(json_get(rule, "enum"), 0)).len;
        struct json_object *member = NULL;
        if (!json_object_object_get_ex(object, name, &member) ||
            (is_tag && json_str(member).len && !arguments_match_kind(member, rule)))
            return false;
    }
    return true;
}

static void add_member_choice(struct choices *choices, struct json_object *schema, const char *name)
{
    struct json_object *rule = json_get(json_get(schema, "properties"), name);
    if (!rule && !json_get(schema, "patternProperties"))
        rule = json_get(schema, "additionalProperties");
    bool is_forbidden =
        json_object_is_type(rule, json_type_boolean) && !json_object_get_boolean(rule);
    if (!is_forbidden)
        add_choice(choices, rule, 0);
}

static void add_item_choice(struct choices *choices, struct json_object *schema, size_t index)
{
    struct json_object *items = json_get(schema, "items");
    struct json_object *tuple = json_count(items) ? items : json_get(schema, "prefixItems");
    add_choice(choices, index < json_count(tuple) ? json_at(tuple, index) : items, 0);
}

static struct json_object *coerce(struct json_object *value, const struct choices *choices);

static void coerce_members(struct json_object *object, const struct choices *outer)
{
    json_object_object_foreach (object, name, member) {
        AUTO(choices_release) struct choices inner = {.root = outer->root};
        VEC_EACH (schema, &outer->plain) {
            if (outer->plain.count == 1 ||
                (arguments_match_kind(object, *schema) && is_meant_for(object, *schema)))
                add_member_choice(&inner, *schema, name);
        }
        struct json_object *meant = coerce(member, &inner);
        if (meant)
            json_object_object_add(object, name, meant);
    }
}

static void coerce_items(struct json_object *array, const struct choices *outer)
{
    for (size_t i = 0; i < json_count(array); i++) {
        AUTO(choices_release) struct choices inner = {.root = outer->root};
        VEC_EACH (schema, &outer->plain) {
            if (arguments_match_kind(array, *schema))
                add_item_choice(&inner, *schema, i);
        }
        struct json_object *meant = coerce(json_at(array, i), &inner);
        if (meant)
            json_object_array_put_idx(array, i, meant);
    }
}

/* Returns what is to replace the value, or NULL if it stays. */
static struct json_object *coerce(struct json_object *value, const struct choices *choices)
{
    struct json_object *meant = may_fit(value, choices) ? NULL : other_reading(value);
    if (meant && !may_fit(meant, choices))
        json_release(&meant);
    value = meant ? meant : value;
    if (json_object_is_type(value, json_type_object))
        coerce_members(value, choices);
    else
        coerce_items(value, choices);
    return meant;
}

void coercion_apply(struct json_object *arguments, struct json_object *schema)
{
    AUTO(choices_release) struct choices choices = {.root = schema};
    add_choice(&choices, schema, 0);
    coerce_members(arguments, &choices);
}

struct json_object *coercion_parse(struct str text, struct error *error)
{
    text = unicode_trim(text);
    AUTO(json_release)
    struct json_object *quoted = str_starts_with(text, STR("\"")) ? json_parse(text, error) : NULL;
    if (quoted)
        text = unicode_trim(json_str(quoted));
    return json_parse_object(text.len && !str_is(text, "null") ? text : STR("{}"), error);
}
