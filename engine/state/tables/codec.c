#include "engine/state/tables/codec.h"

#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <assert.h>
#include <inttypes.h>

static const struct field *field_named(enum table table, const char *name)
{
    const struct record *record = table_specs[table].record;
    size_t i = 0;
    while (i < record->field_count && strcmp(record->fields[i].name, name) != 0)
        i++;
    assert(i < record->field_count);
    return &record->fields[i];
}

static const void *member_of(const void *row, const struct field *field)
{
    return (const char *)row + field->offset;
}

struct str row_text(enum table table, const void *row, const char *field)
{
    return *(const struct str *)member_of(row, field_named(table, field));
}

uint64_t *row_counter(enum table table, void *row)
{
    return (void *)((char *)row + field_named(table, table_specs[table].counter)->offset);
}

static void add_escaped(struct buf *key, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!text.ptr[i] || strchr("|%" ROW_KEY_END, text.ptr[i]))
            buf_printf(key, "%%%02X", (unsigned char)text.ptr[i]);
        else
            buf_add_char(key, text.ptr[i]);
    }
}

struct str row_key(enum table table, const void *row, size_t fields, struct arena *arena)
{
    const char *const *names = table_specs[table].key;
    AUTO(buf_release) struct buf key = {0};
    for (size_t i = 0; i < fields && i < TABLE_MOST_KEY_FIELDS && names[i]; i++) {
        const struct field *field = field_named(table, names[i]);
        if (field->kind == FIELD_KIND_STR)
            add_escaped(&key, *(const struct str *)member_of(row, field));
        else
            buf_printf(&key, "%" PRIu64, *(const uint64_t *)member_of(row, field));
        buf_add_char(&key, '|');
    }
    return arena_copy(arena, buf_str(&key));
}

struct str row_encode(enum table table, const void *row, struct arena *arena)
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    record_put_json(&json, table_specs[table].record, row);
    json_close_object(&json);
    return arena_copy(arena, buf_str(&json));
}

/* Any other would be read as zero. */
static bool fits(const struct field *field, struct json_object *value)
{
    static const enum json_type types[] = {
        [FIELD_KIND_BOOL] = json_type_boolean,  [FIELD_KIND_U32] = json_type_int,
        [FIELD_KIND_U64] = json_type_int,       [FIELD_KIND_STR] = json_type_string,
        [FIELD_KIND_STRS] = json_type_array,    [FIELD_KIND_ENUM] = json_type_string,
        [FIELD_KIND_RECORD] = json_type_object, [FIELD_KIND_LIST] = json_type_array,
    };
    return json_object_is_type(value, types[field->kind]) &&
           (!field->names || record_enum_value(field->names, json_str(value)) >= 0);
}

void *row_decode(enum table table, struct str json, struct arena *arena)
{
    const struct record *record = table_specs[table].record;
    struct error ignored;
    AUTO(json_release) struct json_object *object = json_parse_object(json, &ignored);
    if (!object)
        return NULL;
    for (size_t i = 0; i < record->field_count; i++) {
        struct json_object *value = json_get(object, RECORD_JSON_KEY(record->fields[i].name).ptr);
        if (value && !fits(&record->fields[i], value))
            return NULL;
    }
    void *borrowing = arena_alloc(arena, 1, record->size);
    void *row = arena_alloc(arena, 1, record->size);
    record_read_json(object, record, arena, borrowing);
    record_clone(record, borrowing, arena, row);
    return row;
}
