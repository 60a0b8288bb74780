#include "engine/tools/skills/front_matter.h"

#include "engine/text/lines.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <yaml.h>

static bool load(yaml_document_t *document, struct str text, struct error *error)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)str_ptr(text), text.len);
    bool loaded = yaml_parser_load(&parser, document);
    if (!loaded && parser.error == YAML_READER_ERROR)
        error_format(error, 0, "it is not plain UTF-8 text: %s", parser.problem);
    else if (!loaded)
        error_format(error, 0, "line %zu: %s", parser.problem_mark.line + 1, parser.problem);
    yaml_parser_delete(&parser);
    return loaded;
}

static struct str scalar(const yaml_node_t *node)
{
    if (!node || node->type != YAML_SCALAR_NODE)
        return STR("");
    return unicode_trim(
        (struct str){(const char *)node->data.scalar.value, node->data.scalar.length});
}

static bool is_true(const yaml_node_t *node)
{
    static const char *const spellings[] = {"true", "yes", "on", "1"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (str_eq_ascii_nocase(scalar(node), str_from(spellings[i])))
            return true;
    }
    return false;
}

static yaml_node_t *member(yaml_document_t *document, const yaml_node_t *node, const char *key)
{
    if (!node || node->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        if (str_is(scalar(yaml_document_get_node(document, pair->key)), key))
            return yaml_document_get_node(document, pair->value);
    }
    return NULL;
}

/* A list, or words between commas. */
static struct strs words(yaml_document_t *document, const yaml_node_t *node, struct arena *arena)
{
    struct strs list = {0};
    if (node && node->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            strs_push(arena, &list,
                      arena_copy(arena, scalar(yaml_document_get_node(document, *item))));
    }
    for (struct str word, rest = scalar(node); rest.len;) {
        str_cut(rest, ',', &word, &rest);
        strs_push(arena, &list, arena_copy(arena, unicode_trim(word)));
    }
    return list;
}

static void read_gates(yaml_document_t *document, const yaml_node_t *metadata, struct arena *arena,
                       struct front_matter *matter)
{
    const yaml_node_t *own = member(document, metadata, "openclaw");
    own = own ? own : member(document, metadata, "clawdbot");
    const yaml_node_t *needs = member(document, own, "requires");
    matter->key = arena_copy(arena, scalar(member(document, own, "skillKey")));
    matter->systems = words(document, member(document, own, "os"), arena);
    matter->always = is_true(member(document, own, "always"));
    matter->programs = words(document, member(document, needs, "bins"), arena);
    matter->any_programs = words(document, member(document, needs, "anyBins"), arena);
    matter->variables = words(document, member(document, needs, "env"), arena);
    matter->settings = words(document, member(document, needs, "config"), arena);
}

static bool read_fields(struct str yaml, struct arena *arena, struct front_matter *matter,
                        struct error *error)
{
    AUTO(yaml_document_delete) yaml_document_t document = {0};
    if (!load(&document, yaml, error))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&document);
    const yaml_node_t *metadata = member(&document, root, "metadata");
    matter->name = arena_copy(arena, scalar(member(&document, root, "name")));
    matter->description = arena_copy(arena, scalar(member(&document, root, "description")));
    matter->hidden_from_model = is_true(member(&document, root, "disable-model-invocation"));
    if (!scalar(metadata).len) {
        read_gates(&document, metadata, arena, matter);
        return true;
    }
    AUTO(yaml_document_delete) yaml_document_t quoted = {0};
    if (!load(&quoted, scalar(metadata), error))
        return error_wrap(error, "metadata");
    read_gates(&quoted, yaml_document_get_root_node(&quoted), arena, matter);
    return true;
}

/* Many published skills have a line like "description: Use when: ...", which OpenClaw takes
 * although it is not YAML. */
static void quote_prose(struct buf *out, struct str yaml)
{
    while (yaml.len) {
        struct str line = text_take_line(&yaml);
        struct str key;
        struct str value;
        bool is_field = str_cut(line, ':', &key, &value) && line.ptr[0] > ' ';
        value = unicode_trim(value);
        if (is_field && value.len && !str_is(key, "metadata") && !str_starts_with(yaml, STR(" ")) &&
            value.ptr[0] != '"' && value.ptr[0] != '\'') {
            buf_printf(out, "%.*s: \"", STR_ARG(key));
            json_add_escaped(out, value);
            line = STR("\"\n");
        }
        buf_add(out, line);
    }
}

static bool is_fence(struct str line)
{
    return str_starts_with(line, STR("---")) && str_is(unicode_trim(line), "---");
}

bool front_matter_read(struct str text, struct arena *arena, struct front_matter *matter,
                       struct error *error)
{
    if (!text_check(text, error))
        return false;
    text = unicode_trim(text);
    struct str rest = text;
    if (!is_fence(text_take_line(&rest)))
        return error_set(error, "it does not start with a \"---\" line");
    struct str yaml;
    do {
        if (!rest.len)
            return error_set(error, "no \"---\" line ends the front matter within %zu bytes",
                             FRONT_MATTER_MAX_BYTES);
        yaml = str_first(text, text.len - rest.len);
    } while (!is_fence(text_take_line(&rest)));

    if (!read_fields(yaml, arena, matter, error)) {
        AUTO(buf_release) struct buf mended = {0};
        quote_prose(&mended, yaml);
        if (!read_fields(buf_str(&mended), arena, matter, error))
            return false;
    }
    return matter->description.len || error_set(error, "it has no description");
}
