#include "stdlib/prelude/schema/overlay.h"

#include "stdlib/base/arena.h"
#include "stdlib/base/vec.h"

#include <json-c/linkhash.h>

struct places {
    struct arena arena;
    VEC(struct json_object *) found;
};

static void places_release(struct places *places)
{
    arena_release(&places->arena);
}

static struct json_object *copy_of(struct json_object *value)
{
    struct json_object *copy = NULL;
    json_object_deep_copy(value, &copy, NULL);
    return allocated(copy);
}

static void copy_members(struct json_object *to, struct json_object *from)
{
    json_object_object_foreach (from, key, value)
        json_object_object_add(to, key, copy_of(value));
}

/* A path leads through every branch of a union. */
static void find(struct places *places, struct json_object *schema, struct str path)
{
    if (!json_object_is_type(schema, json_type_object))
        return;
    struct json_object *branches = json_get(schema, "anyOf");
    if (!path.len) {
        *VEC_PUSH(&places->arena, &places->found) = schema;
        return;
    }
    for (size_t i = 0; i < json_count(branches); i++)
        find(places, json_at(branches, i), path);
    struct str key;
    str_cut(path, '.', &key, &path);
    if (str_is(key, "*")) {
        find(places, json_get(schema, "additionalProperties"), path);
        find(places, json_get(schema, "items"), path);
    } else {
        const char *name = arena_copy(&places->arena, key).ptr;
        find(places, json_get(json_get(schema, "properties"), name), path);
    }
}

static void relax_required(struct json_object *schema)
{
    struct json_object *required = json_get(schema, "required");
    for (size_t i = json_count(required); i-- > 0;) {
        const char *key = json_str(json_at(required, i)).ptr;
        if (json_object_object_get_ex(json_get(json_get(schema, "properties"), key), "default",
                                      NULL))
            json_object_array_del_idx(required, i, 1);
    }
}

/* Gives a node the keywords that its "$ref" or "$copy" stands for. */
static bool fill_in(struct json_object *node, struct json_object *definitions,
                    struct json_object *root, struct error *error)
{
    AUTO(places_release) struct places places = {0};
    struct str reference = json_get_str(node, "$ref");
    struct str path = json_get_str(node, "$copy");
    if (!reference.len && !path.len)
        return true;
    if (path.len)
        find(&places, root, path);
    const char *slash = strrchr(str_ptr(reference), '/');
    struct json_object *model = places.found.count ? places.found.items[0]
                                : slash            ? json_get(definitions, slash + 1)
                                                   : NULL;
    if (!model)
        return error_set(error, "nothing is at %.*s", STR_ARG(str_or(reference, path)));
    json_object_object_del(node, "$ref");
    json_object_object_del(node, "$copy");
    AUTO(json_release) struct json_object *own = copy_of(node);
    copy_members(node, model);
    copy_members(node, own);
    return fill_in(node, definitions, root, error);
}

static bool expand(struct json_object *node, struct json_object *definitions,
                   struct json_object *root, struct error *error)
{
    for (size_t i = 0; i < json_count(node); i++) {
        if (!expand(json_at(node, i), definitions, root, error))
            return false;
    }
    if (!json_object_is_type(node, json_type_object))
        return true;
    AUTO(json_release) struct json_object *own = json_object_get(json_get(node, "$defs"));
    json_object_object_del(node, "$defs");
    if (!fill_in(node, definitions, root, error))
        return false;
    json_object_object_foreach (node, key, value) {
        if (strcmp(key, "default") != 0 && !expand(value, own ? own : definitions, root, error))
            return false;
    }
    relax_required(node);
    return true;
}

bool overlay_prepare(struct json_object *schema, struct error *error)
{
    return expand(schema, NULL, schema, error);
}

static struct json_object *addition(struct json_object *schema, bool is_extension)
{
    struct json_object *copy = copy_of(schema);
    if (is_extension && json_object_is_type(copy, json_type_object))
        json_object_object_add(copy, OVERLAY_MARK, json_object_new_boolean(true));
    return copy;
}

static bool add_members(struct json_object *place, struct json_object *members, bool is_extension,
                        struct error *error)
{
    struct json_object *branches = json_get(place, "anyOf");
    for (size_t i = 0; i < json_count(branches); i++) {
        if (!add_members(json_at(branches, i), members, is_extension, error))
            return false;
    }
    struct json_object *properties = json_get(place, "properties");
    if (!properties)
        return branches || error_set(error, "this is no object");
    json_object_object_foreach (members, key, schema) {
        if (json_get(properties, key))
            return error_set(error, "OpenClaw has a key '%s' of its own", key);
        json_object_object_add(properties, key, addition(schema, is_extension));
    }
    return true;
}

static void add_branch(struct json_object *place, struct json_object *branch)
{
    AUTO(json_release) struct json_object *branches = json_object_new_array();
    struct json_object *before = copy_of(place);
    json_object_array_add(branches, before);
    json_object_array_add(branches, branch);
    json_object_object_foreach (before, key, value) {
        (void)value;
        json_object_object_del(place, key);
    }
    json_object_object_add(place, "anyOf", json_object_get(branches));
}

static bool patch_place(struct json_object *place, struct json_object *patch, bool is_extension,
                        struct error *error)
{
    struct json_object *members = json_get(patch, "add");
    struct json_object *branch = json_get(patch, "or");
    struct json_object *keywords = json_get(patch, "set");
    if (members)
        return add_members(place, members, is_extension, error);
    if (branch) {
        add_branch(place, addition(branch, is_extension));
        return true;
    }
    if (!keywords)
        return error_set(error, "the patch does nothing");
    json_object_object_foreach (keywords, keyword, value)
        json_object_object_add(place, keyword, addition(value, is_extension));
    return true;
}

static bool patch_path(struct json_object *schema, struct str path, struct json_object *patch,
                       bool is_extension, struct error *error)
{
    AUTO(places_release) struct places places = {0};
    find(&places, schema, path);
    if (!places.found.count)
        return error_set(error, "the schema has no such place");
    VEC_EACH (place, &places.found) {
        if (!patch_place(*place, patch, is_extension, error))
            return false;
    }
    return true;
}

bool overlay_apply(struct json_object *schema, struct json_object *overlay, bool is_extension,
                   struct error *error)
{
    struct json_object *patches = json_get(overlay, "patches");
    for (size_t i = 0; i < json_count(patches); i++) {
        struct json_object *patch = json_at(patches, i);
        struct json_object *paths = json_get(patch, "at");
        if (!expand(patch, json_get(overlay, "definitions"), schema, error))
            return false;
        for (size_t j = 0; j < json_count(paths); j++) {
            struct str path = json_str(json_at(paths, j));
            if (!patch_path(schema, path, patch, is_extension, error))
                return error_wrap(error, "at '%.*s'", STR_ARG(path));
        }
    }
    return true;
}
