/* Every row is formatted as C at once, and equal text is stored once. That is how the 11,000
 * subschemas of OpenClaw's file come down to about a tenth as many nodes. */
#include "stdlib/prelude/schema/tables.h"

#include "stdlib/base/map.h"
#include "stdlib/base/vec.h"
#include "stdlib/prelude/schema/key_names.h"
#include "stdlib/prelude/schema/overlay.h"
#include "stdlib/prelude/schema/schema.h"

#include <json-c/linkhash.h>
#include <stdlib.h>

struct table {
    struct buf text;
    struct map positions; /* of each run of rows, by its text */
    size_t count;
};

struct builder {
    struct arena arena;
    struct table texts, entries, constraints, nodes;
    struct error *error;
    bool failed;
};

/* A node in the making: each list holds rows as C. */
struct draft {
    unsigned types, flags, required_count, others, items;
    struct strs members, values, branches, constraints;
};

static const struct {
    const char *name;
    unsigned types;
} type_names[] = {
    {"null", SCHEMA_NULL},       {"boolean", SCHEMA_BOOLEAN},
    {"integer", SCHEMA_INTEGER}, {"number", SCHEMA_INTEGER | SCHEMA_FRACTION},
    {"string", SCHEMA_STRING},   {"array", SCHEMA_ARRAY},
    {"object", SCHEMA_OBJECT},
};

static const struct {
    const char *name;
    enum schema_keyword keyword;
    unsigned types;
} bounds[] = {
    {"minimum", SCHEMA_MINIMUM, SCHEMA_INTEGER | SCHEMA_FRACTION},
    {"exclusiveMinimum", SCHEMA_ABOVE, SCHEMA_INTEGER | SCHEMA_FRACTION},
    {"maximum", SCHEMA_MAXIMUM, SCHEMA_INTEGER | SCHEMA_FRACTION},
    {"minLength", SCHEMA_MIN_SIZE, SCHEMA_STRING},
    {"maxLength", SCHEMA_MAX_SIZE, SCHEMA_STRING},
    {"minItems", SCHEMA_MIN_SIZE, SCHEMA_ARRAY},
    {"maxItems", SCHEMA_MAX_SIZE, SCHEMA_ARRAY},
    {"minProperties", SCHEMA_MIN_SIZE, SCHEMA_OBJECT},
    {"maxProperties", SCHEMA_MAX_SIZE, SCHEMA_OBJECT},
};

/* The keywords beside those of bounds that are compiled below, or that mean nothing to a check. */
static const char other_keywords[] =
    " type const enum properties required additionalProperties propertyNames items additionalItems"
    " uniqueItems pattern format anyOf oneOf allOf not if then default description title $schema"
    " writeOnly " OVERLAY_MARK " ";

static unsigned compile(struct builder *builder, struct json_object *schema, unsigned flags);

static void fail(struct builder *builder, const char *why, const char *what)
{
    error_format(builder->error, 0, "%s: %s", why, what);
    builder->failed = true;
}

/* Where the rows start in the table. */
static unsigned intern(struct builder *builder, struct table *table, struct str rows, size_t count)
{
    unsigned *position = map_get(&table->positions, rows);
    if (!position) {
        position = ARENA_NEW(&builder->arena, unsigned);
        *position = (unsigned)table->count;
        map_put(&table->positions, arena_copy(&builder->arena, rows), position);
        buf_add(&table->text, rows);
        table->count += count;
        if (table->count > UINT16_MAX)
            fail(builder, "the schema is too large", "a table has outgrown its 16-bit indices");
    }
    return *position;
}

static const char *text_of(struct builder *builder, struct str text)
{
    struct str ended = {arena_copy(&builder->arena, text).ptr, text.len + 1};
    unsigned offset = intern(builder, &builder->texts, ended, ended.len);
    return arena_printf(&builder->arena, "{%u,%zu}", offset, text.len).ptr;
}

static const char *run_of(struct builder *builder, struct table *table, const struct strs *rows)
{
    unsigned first = intern(builder, table, strs_join(&builder->arena, rows, STR("")), rows->count);
    return arena_printf(&builder->arena, "{%u,%u}", first, rows->count).ptr;
}

static void add_entry(struct builder *builder, struct strs *rows, struct str name, unsigned node,
                      unsigned flags)
{
    strs_push(&builder->arena, rows,
              arena_printf(&builder->arena, "{%s,%u,%u},\n", text_of(builder, name), node, flags));
}

static void add_constraint(struct builder *builder, struct draft *draft,
                           struct schema_constraint constraint, struct str text)
{
    strs_push(&builder->arena, &draft->constraints,
              arena_printf(&builder->arena, "{%.17g,%s,%u,%u,%u},\n", constraint.number,
                           text_of(builder, text), constraint.node, constraint.keyword,
                           constraint.types));
}

static void constrain(struct builder *builder, struct draft *draft, enum schema_keyword keyword,
                      unsigned types, unsigned node)
{
    struct schema_constraint constraint = {
        .keyword = (uint8_t)keyword, .types = (uint8_t)types, .node = (uint16_t)node};
    add_constraint(builder, draft, constraint, STR(""));
}

static struct draft open_draft(void)
{
    return (struct draft){
        .types = SCHEMA_ANY_TYPE, .others = SCHEMA_ANYTHING, .items = SCHEMA_ANYTHING};
}

static unsigned finish(struct builder *builder, const struct draft *draft)
{
    const char *members = run_of(builder, &builder->entries, &draft->members);
    const char *values = run_of(builder, &builder->entries, &draft->values);
    const char *branches = run_of(builder, &builder->entries, &draft->branches);
    const char *constraints = run_of(builder, &builder->constraints, &draft->constraints);
    struct str row = arena_printf(&builder->arena, "{%u,%u,%u,%s,%s,%s,%s,%u,%u},\n", draft->types,
                                  draft->flags, draft->required_count, members, values, branches,
                                  constraints, draft->others, draft->items);
    return intern(builder, &builder->nodes, row, 1);
}

static unsigned type_of_value(struct json_object *value)
{
    return json_object_is_type(value, json_type_string)    ? SCHEMA_STRING
           : json_object_is_type(value, json_type_boolean) ? SCHEMA_BOOLEAN
           : value                                         ? SCHEMA_INTEGER | SCHEMA_FRACTION
                                                           : SCHEMA_NULL;
}

static struct json_object *branches_of(struct json_object *schema)
{
    /* OpenClaw's oneOf always has a member that tells its branches apart, so it acts as anyOf. */
    struct json_object *any = json_get(schema, "anyOf");
    return any ? any : json_get(schema, "oneOf");
}

static unsigned types_of(struct json_object *schema)
{
    struct json_object *type = json_get(schema, "type");
    struct json_object *branches = branches_of(schema);
    unsigned types = 0;
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        if (str_contains(json_text(type), str_from(type_names[i].name)))
            types |= type_names[i].types;
    }
    for (size_t i = 0; !type && i < json_count(branches); i++)
        types |= types_of(json_at(branches, i));
    return types ? types : SCHEMA_ANY_TYPE;
}

static bool requires_key(struct json_object *schema, struct str key)
{
    struct json_object *required = json_get(schema, "required");
    for (size_t i = 0; i < json_count(required); i++) {
        if (str_eq(json_str(json_at(required, i)), key))
            return true;
    }
    return false;
}

static bool is_secret_ref(struct json_object *schema)
{
    return requires_key(schema, STR("source")) && requires_key(schema, STR("provider")) &&
           requires_key(schema, STR("id"));
}

static void add_value(struct builder *builder, struct draft *draft, struct json_object *value)
{
    unsigned type = type_of_value(value);
    add_entry(builder, &draft->values, type == SCHEMA_STRING ? json_str(value) : json_text(value),
              SCHEMA_NOTHING, type);
}

static void compile_values(struct builder *builder, struct draft *draft, struct json_object *schema)
{
    struct json_object *values = json_get(schema, "enum");
    if (json_get(schema, "const"))
        add_value(builder, draft, json_get(schema, "const"));
    for (size_t i = 0; i < json_count(values); i++)
        add_value(builder, draft, json_at(values, i));
}

static bool only_lists_values(struct json_object *schema)
{
    return (json_get(schema, "const") || json_get(schema, "enum")) &&
           !json_get(schema, OVERLAY_MARK);
}

/* Nested unions become one, and a union of constants becomes a list of values. */
static void compile_branches(struct builder *builder, struct draft *draft,
                             struct json_object *branches, struct draft *constants)
{
    for (size_t i = 0; i < json_count(branches); i++) {
        struct json_object *branch = json_at(branches, i);
        if (branches_of(branch) && json_object_object_length(branch) == 1) {
            compile_branches(builder, draft, branches_of(branch), constants);
        } else if (only_lists_values(branch)) {
            constants->types |= types_of(branch);
            compile_values(builder, constants, branch);
        } else {
            draft->flags |= is_secret_ref(branch) ? SCHEMA_SECRET : 0;
            add_entry(builder, &draft->branches, STR(""), compile(builder, branch, 0), 0);
        }
    }
}

static void compile_union(struct builder *builder, struct draft *draft, struct json_object *schema)
{
    struct draft constants = {0};
    compile_branches(builder, draft, branches_of(schema), &constants);
    struct strs others = draft->branches;
    if (!constants.values.count)
        return;
    if (!others.count) {
        draft->values = constants.values;
        return;
    }
    /* A message lists the branches in this order. */
    draft->branches = (struct strs){0};
    add_entry(builder, &draft->branches, STR(""), finish(builder, &constants), 0);
    VEC_EACH (row, &others)
        strs_push(&builder->arena, &draft->branches, *row);
}

static int by_name(const void *a, const void *b)
{
    return schema_compare_names(*(const struct str *)a, *(const struct str *)b);
}

static unsigned flags_for_key(struct str key, struct json_object *schema)
{
    bool is_fixed = json_get(schema, "properties") || only_lists_values(schema);
    bool holds_text = types_of(schema) & (SCHEMA_STRING | SCHEMA_ARRAY | SCHEMA_OBJECT);
    if (is_fixed || !holds_text)
        return 0;
    bool is_record = types_of(schema) == SCHEMA_OBJECT;
    bool is_secret = key_name_is_secret(key) || json_get(schema, "writeOnly");
    return (is_secret ? SCHEMA_SECRET : 0U) | (key_name_is_id(key) && !is_record ? SCHEMA_ID : 0U);
}

static void compile_members(struct builder *builder, struct draft *draft,
                            struct json_object *schema)
{
    struct json_object *properties = json_get(schema, "properties");
    struct json_object *required = json_get(schema, "required");
    struct strs keys = {0};
    if (properties) {
        json_object_object_foreach (properties, key, value) {
            (void)value;
            strs_push(&builder->arena, &keys, str_from(key));
        }
    }
    for (size_t i = 0; i < json_count(required); i++) {
        if (!strs_contain(&keys, json_str(json_at(required, i))))
            strs_push(&builder->arena, &keys, json_str(json_at(required, i)));
    }
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, by_name);
    VEC_EACH (key, &keys) {
        struct json_object *member = json_get(properties, key->ptr);
        bool is_required = requires_key(schema, *key);
        draft->required_count += is_required;
        add_entry(builder, &draft->members, *key,
                  compile(builder, member, flags_for_key(*key, member)),
                  is_required ? SCHEMA_REQUIRED : 0);
    }
    draft->others = compile(builder, json_get(schema, "additionalProperties"), 0);
    struct json_object *names = json_get(schema, "propertyNames");
    if (names && json_object_object_length(names) > (json_get(names, "type") ? 1 : 0))
        constrain(builder, draft, SCHEMA_NAMES, SCHEMA_OBJECT, compile(builder, names, 0));
}

static void compile_items(struct builder *builder, struct draft *draft, struct json_object *schema)
{
    struct json_object *items = json_get(schema, "items");
    for (size_t i = 1; i < json_count(items); i++) {
        if (!json_object_equal(json_at(items, i), json_at(items, 0)))
            fail(builder, "a tuple of different types", json_text(items).ptr);
    }
    draft->items = compile(builder, json_count(items) ? json_at(items, 0) : items, 0);
    if (json_get_bool(schema, "uniqueItems"))
        constrain(builder, draft, SCHEMA_UNIQUE, SCHEMA_ARRAY, 0);
}

static void compile_bounds(struct builder *builder, struct draft *draft, struct json_object *schema)
{
    json_object_object_foreach (schema, keyword, value) {
        size_t i = 0;
        while (i < COUNT_OF(bounds) && strcmp(bounds[i].name, keyword) != 0)
            i++;
        if (i < COUNT_OF(bounds)) {
            struct schema_constraint bound = {.number = json_object_get_double(value),
                                              .keyword = (uint8_t)bounds[i].keyword,
                                              .types = (uint8_t)bounds[i].types};
            add_constraint(builder, draft, bound, STR(""));
        } else if (!strstr(other_keywords, arena_printf(&builder->arena, " %s ", keyword).ptr)) {
            fail(builder, "an unknown keyword", keyword);
        }
    }
    /* OpenClaw spells out its other formats as patterns too. */
    if (str_is(json_get_str(schema, "format"), "uri"))
        constrain(builder, draft, SCHEMA_URL, SCHEMA_STRING, 0);
    struct schema_constraint pattern = {.keyword = SCHEMA_PATTERN, .types = SCHEMA_STRING};
    if (json_get(schema, "pattern"))
        add_constraint(builder, draft, pattern, json_get_str(schema, "pattern"));
}

static void compile_logic(struct builder *builder, struct draft *draft, struct json_object *schema)
{
    struct json_object *all = json_get(schema, "allOf");
    for (size_t i = 0; i < json_count(all); i++)
        constrain(builder, draft, SCHEMA_ALSO, SCHEMA_ANY_TYPE,
                  compile(builder, json_at(all, i), 0));
    if (json_get(schema, "not"))
        constrain(builder, draft, SCHEMA_NOT, SCHEMA_ANY_TYPE,
                  compile(builder, json_get(schema, "not"), 0));
    if (json_get(schema, "if")) {
        /* "If A then B" is "B or not A". */
        struct draft unmet = open_draft();
        struct draft either = open_draft();
        constrain(builder, &unmet, SCHEMA_NOT, SCHEMA_ANY_TYPE,
                  compile(builder, json_get(schema, "if"), 0));
        add_entry(builder, &either.branches, STR(""), compile(builder, json_get(schema, "then"), 0),
                  0);
        add_entry(builder, &either.branches, STR(""), finish(builder, &unmet), 0);
        constrain(builder, draft, SCHEMA_ALSO, SCHEMA_ANY_TYPE, finish(builder, &either));
    }
}

static unsigned compile(struct builder *builder, struct json_object *schema, unsigned flags)
{
    if (!json_object_is_type(schema, json_type_object))
        return !schema || json_object_get_boolean(schema) ? SCHEMA_ANYTHING : SCHEMA_NOTHING;
    struct draft draft = {.types = types_of(schema), .flags = flags};
    draft.flags |= json_get(schema, OVERLAY_MARK) ? SCHEMA_EXTENSION : 0;
    draft.flags |= is_secret_ref(schema) ? SCHEMA_REFERENCE : 0;
    compile_values(builder, &draft, schema);
    compile_union(builder, &draft, schema);
    compile_members(builder, &draft, schema);
    compile_items(builder, &draft, schema);
    compile_bounds(builder, &draft, schema);
    compile_logic(builder, &draft, schema);
    return finish(builder, &draft);
}

void tables_write_text(struct buf *out, const char *name, struct str text)
{
    buf_printf(out, "const char %s[] = \"", name);
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c == '"' || c == '\\' || c == '?')
            buf_printf(out, "\\%c", c);
        else
            buf_printf(out, c < ' ' || c > '~' ? "\\%03o" : "%c", c);
        if (i % 80 == 79)
            buf_add(out, STR("\"\n\""));
    }
    buf_add(out, STR("\";\n"));
}

static void table_release(struct table *table)
{
    buf_release(&table->text);
    map_release(&table->positions);
}

static void builder_release(struct builder *builder)
{
    table_release(&builder->texts);
    table_release(&builder->entries);
    table_release(&builder->constraints);
    table_release(&builder->nodes);
    arena_release(&builder->arena);
}

bool tables_write(struct buf *out, struct json_object *schema, struct error *error)
{
    AUTO(builder_release) struct builder builder = {.error = error};
    struct draft anything = open_draft();
    finish(&builder, &(struct draft){0});
    finish(&builder, &anything);
    buf_printf(out, "const uint16_t schema_root = %u;\n", compile(&builder, schema, 0));
    tables_write_text(out, "schema_texts", buf_str(&builder.texts.text));
    buf_printf(out, "const struct schema_entry schema_entries[] = {\n%s};\n",
               buf_str(&builder.entries.text).ptr);
    buf_printf(out, "const struct schema_constraint schema_constraints[] = {\n%s};\n",
               buf_str(&builder.constraints.text).ptr);
    buf_printf(out, "const struct schema_node schema_nodes[] = {\n%s};\n",
               buf_str(&builder.nodes.text).ptr);
    return !builder.failed;
}
