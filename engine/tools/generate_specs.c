/* Part of the build. Prints each built-in tool's NAME.json as a C constant, NAME_spec, with its
 * schema in compact form, or says what is wrong with the file.
 * usage: generate_specs NAME.json... */
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"

#include <ctype.h>
#include <json-c/linkhash.h>
#include <stdio.h>

/* In a text, stands for the names of the channels, as "a, b or c". */
#define CHANNELS_MARK "${CHANNELS}"

static const char *const channels[] = {
#define CHANNEL(name) #name,
#include "engine/channels/channels.def"
#undef CHANNEL
};

/* A schema may use only what arguments.c enforces, and descriptions. */
static const char *const keywords[] = {
    "type",     "description",          "enum",  "minimum", "maximum", "properties",
    "required", "additionalProperties", "items", NULL,
};
static const char *const types[] = {"object", "array",   "string", "integer",
                                    "number", "boolean", NULL};

static bool is_among(const char *const *words, struct str word)
{
    while (*words && !str_is(word, *words))
        words++;
    return *words;
}

static bool check_schema(struct json_object *schema, struct error *error)
{
    if (!is_among(types, json_get_str(schema, "type")))
        return error_set(error, "its type is missing or unknown");
    json_object_object_foreach (schema, keyword, value) {
        if (!is_among(keywords, str_from(keyword)))
            return error_set(error, "\"%s\" is not a keyword that is enforced", keyword);
        bool holds_schema =
            !strcmp(keyword, "items") || (!strcmp(keyword, "additionalProperties") &&
                                          !json_object_is_type(value, json_type_boolean));
        if (holds_schema && !check_schema(value, error))
            return error_wrap(error, "%s", keyword);
    }
    if (!str_is(json_get_str(schema, "type"), "object"))
        return true;
    struct json_object *properties = json_get(schema, "properties");
    struct json_object *required = json_get(schema, "required");
    for (size_t i = 0; i < json_count(required); i++) {
        if (!json_get(properties, json_str(json_at(required, i)).ptr))
            return error_set(error, "%s is required, but is no property",
                             json_text(json_at(required, i)).ptr);
    }
    if (!json_object_is_type(properties, json_type_object))
        return !properties || error_set(error, "its properties must be an object");
    json_object_object_foreach (properties, name, property) {
        if (!check_schema(property, error))
            return error_wrap(error, "%s", name);
    }
    return true;
}

static void add_without_spaces(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!isspace((unsigned char)text.ptr[i]))
            buf_add_char(out, text.ptr[i]);
    }
}

/* json-c passes over a repeated key, and some slips of syntax. */
static bool reads_back(struct json_object *spec, struct str text)
{
    AUTO(buf_release) struct buf written = {0};
    AUTO(buf_release) struct buf read = {0};
    add_without_spaces(&written, text);
    add_without_spaces(&read, json_text(spec));
    return str_eq(buf_str(&written), buf_str(&read));
}

static bool check_spec(struct json_object *spec, struct str text, struct error *error)
{
    struct json_object *parameters = json_get(spec, "parameters");
    if (!reads_back(spec, text))
        return error_set(error, "it repeats a key, has a needless escape, or is not strict JSON");
    if (json_object_object_length(spec) != 2 || !json_get_str(spec, "description").len ||
        !str_is(json_get_str(parameters, "type"), "object"))
        return error_set(error,
                         "it must have a description, parameters of type object, and no more");
    return check_schema(parameters, error) || error_wrap(error, "parameters");
}

static void add_channels(struct buf *out)
{
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        buf_printf(out, "%s%s", !i ? "" : i + 1 < COUNT_OF(channels) ? ", " : " or ", channels[i]);
}

static void add_member(struct buf *out, const char *member, struct str text)
{
    buf_printf(out, "    .%s = STR_INIT(\"", member);
    while (text.len) {
        if (str_consume(&text, STR(CHANNELS_MARK))) {
            add_channels(out);
            continue;
        }
        unsigned char c = (unsigned char)text.ptr[0];
        if (isprint(c))
            buf_printf(out, "%s%c", strchr("\"\\?", c) ? "\\" : "", c);
        else
            buf_printf(out, "\\%03o", c);
        text = str_skip(text, 1);
    }
    buf_add(out, STR("\"),\n"));
}

static bool add_spec(struct buf *out, const char *path, struct error *error)
{
    AUTO(buf_release) struct buf text = {0};
    if (!file_read(path, MIB, &text, error))
        return false;
    AUTO(json_release) struct json_object *spec = json_parse_object(buf_str(&text), error);
    if (!spec || !check_spec(spec, buf_str(&text), error))
        return error_wrap(error, "%s", path);
    const char *file = basename(path);
    struct str name = {file, strcspn(file, ".")};
    buf_printf(out, "\nconst struct tool_spec %.*s_spec = {\n", STR_ARG(name));
    add_member(out, "name", name);
    add_member(out, "description", json_get_str(spec, "description"));
    add_member(out, "parameters", json_text(json_get(spec, "parameters")));
    buf_add(out, STR("};\n"));
    return true;
}

int main(int argc, char **argv)
{
    AUTO(buf_release) struct buf out = {0};
    buf_add(&out, STR("/* Generated by generate_specs.c. */\n#include \"engine/tools/tool.h\"\n"));
    for (int i = 1; i < argc; i++) {
        struct error error;
        if (!add_spec(&out, argv[i], &error)) {
            fprintf(stderr, "generate_specs: %s\n", error.message);
            return 1;
        }
    }
    return fputs(out.data, stdout) < 0 || fflush(stdout) != 0;
}
