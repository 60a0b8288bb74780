/* Runs at build time: generate OPENCLAW_SCHEMA CORRECTIONS EXTENSIONS OUTPUT.c */
#include "stdlib/base/file.h"
#include "stdlib/prelude/schema/editor.h"
#include "stdlib/prelude/schema/overlay.h"
#include "stdlib/prelude/schema/tables.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    int64_t usual, least, most;
    const char *meaning;
} limits[] = {
#define LIMIT(name, usual, least, most, meaning) {#name, usual, least, most, meaning},
#include "stdlib/artifact/limits.def"
#undef LIMIT
};

static bool read_json(const char *path, struct json_object **value, struct error *error)
{
    AUTO(buf_release) struct buf text = {0};
    if (!file_read(path, 64 * MIB, &text, error))
        return false;
    *value = json_parse_object(buf_str(&text), error);
    return *value || error_wrap(error, "%s", path);
}

static void define_limits(struct json_object *extensions)
{
    struct json_object *properties =
        json_get(json_get(json_get(extensions, "definitions"), "limits"), "properties");
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct json_object *limit = json_object_new_object();
        json_object_object_add(limit, "description", json_object_new_string(limits[i].meaning));
        json_object_object_add(limit, "type", json_object_new_string("integer"));
        json_object_object_add(limit, "default", json_object_new_int64(limits[i].usual));
        json_object_object_add(limit, "minimum", json_object_new_int64(limits[i].least));
        json_object_object_add(limit, "maximum", json_object_new_int64(limits[i].most));
        json_object_object_add(properties, limits[i].name, limit);
    }
}

static bool generate(char **paths, struct error *error)
{
    AUTO(json_release) struct json_object *schema = NULL;
    AUTO(json_release) struct json_object *corrections = NULL;
    AUTO(json_release) struct json_object *extensions = NULL;
    if (!read_json(paths[0], &schema, error) || !read_json(paths[1], &corrections, error) ||
        !read_json(paths[2], &extensions, error) || !overlay_prepare(schema, error))
        return false;
    define_limits(extensions);
    if (!overlay_apply(schema, corrections, false, error))
        return error_wrap(error, "%s", paths[1]);
    if (!overlay_apply(schema, extensions, true, error))
        return error_wrap(error, "%s", paths[2]);

    AUTO(buf_release) struct buf out = {0};
    buf_add(&out, STR("/* Generated. */\n#include \"stdlib/prelude/schema/schema.h\"\n"));
    tables_write_text(&out, "schema_release", json_get_str(corrections, "release"));
    if (!tables_write(&out, schema, error))
        return false;
    editor_widen(schema);
    tables_write_text(&out, "schema_json", json_text(schema));
    return file_replace(paths[3], buf_str(&out), 0644, error);
}

int main(int argc, char **argv)
{
    struct error error = {.message = "usage: generate SCHEMA CORRECTIONS EXTENSIONS OUTPUT"};
    if (argc == 5 && generate(argv + 1, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "generate: %s\n", error.message);
    return EXIT_FAILURE;
}
