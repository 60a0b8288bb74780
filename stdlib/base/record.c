#include "stdlib/base/record.h"

#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <assert.h>
#include <ctype.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers are copied as they are");
static_assert(sizeof(enum field_kind) == sizeof(uint32_t), "enums are copied as uint32_t");

/* Every VEC has this layout, whatever its items are. */
struct list {
    VEC_FIELDS(char);
};

/* A list of strings is a list of these. */
static const struct field str_field = {"", 0, FIELD_KIND_STR, NULL, NULL};
static const struct record str_record = {sizeof(struct str), &str_field, 1};

static const struct record *item_record(const struct field *field)
{
    return field->kind == FIELD_KIND_STRS ? &str_record : field->record;
}

static struct list list_at(const void *member)
{
    struct list list;
    memcpy(&list, member, sizeof list);
    return list;
}

static uint32_t u32_at(const void *member)
{
    uint32_t value = 0;
    memcpy(&value, member, sizeof value);
    return value;
}

/* The fewest bytes that a field can take; for a scalar, all that it takes. */
static size_t least_size(const struct field *field);

static size_t least_record_size(const struct record *record)
{
    size_t total = 0;
    for (size_t i = 0; i < record->field_count; i++)
        total += least_size(&record->fields[i]);
    return total;
}

static size_t least_size(const struct field *field)
{
    switch (field->kind) {
    case FIELD_KIND_BOOL:
        return 1;
    case FIELD_KIND_U64:
        return sizeof(uint64_t);
    case FIELD_KIND_RECORD:
        return least_record_size(field->record);
    default:
        return sizeof(uint32_t);
    }
}

static void add_count(struct buf *out, size_t count)
{
    assert(count <= UINT32_MAX);
    uint32_t narrow = (uint32_t)count;
    buf_add(out, (struct str){(const char *)&narrow, sizeof narrow});
}

static void encode_field(struct buf *out, const struct field *field, const void *member)
{
    if (field->kind == FIELD_KIND_STR) {
        const struct str *text = member;
        add_count(out, text->len);
        buf_add(out, *text);
        buf_add_char(out, '\0');
    } else if (field->kind == FIELD_KIND_RECORD) {
        record_encode(out, field->record, member);
    } else if (field->kind == FIELD_KIND_LIST || field->kind == FIELD_KIND_STRS) {
        const struct record *item = item_record(field);
        struct list list = list_at(member);
        add_count(out, list.count);
        for (size_t i = 0; i < list.count; i++)
            record_encode(out, item, list.items + i * item->size);
    } else {
        buf_add(out, (struct str){member, least_size(field)});
    }
}

void record_encode(struct buf *out, const struct record *record, const void *value)
{
    for (size_t i = 0; i < record->field_count; i++)
        encode_field(out, &record->fields[i], (const char *)value + record->fields[i].offset);
}

static bool take(struct str *bytes, void *out, size_t size)
{
    if (bytes->len < size)
        return false;
    memcpy(out, str_ptr(*bytes), size);
    *bytes = str_skip(*bytes, size);
    return true;
}

static bool decode_str(struct str *bytes, struct str *text)
{
    uint32_t len = 0;
    if (!take(bytes, &len, sizeof len) || bytes->len <= len || bytes->ptr[len] != '\0')
        return false;
    *text = str_first(*bytes, len);
    *bytes = str_skip(*bytes, (size_t)len + 1);
    return true;
}

static bool decode_bool(struct str *bytes, bool *value)
{
    uint8_t byte = 0;
    if (!take(bytes, &byte, 1) || byte > 1)
        return false;
    *value = byte;
    return true;
}

static bool decode_enum(struct str *bytes, const char *const *names, void *member)
{
    uint32_t count = 0;
    while (names[count])
        count++;
    return take(bytes, member, sizeof(uint32_t)) && u32_at(member) < count;
}

static bool decode_record(struct str *bytes, const struct record *record, struct arena *arena,
                          char *value);

static bool decode_list(struct str *bytes, const struct record *item, struct arena *arena,
                        void *member)
{
    struct list list = {0};
    if (!take(bytes, &list.count, sizeof list.count))
        return false;
    if (list.count) {
        if ((uint64_t)list.count * least_record_size(item) > bytes->len)
            return false;
        list.items = arena_alloc(arena, list.count, item->size);
    }
    for (size_t i = 0; i < list.count; i++) {
        if (!decode_record(bytes, item, arena, list.items + i * item->size))
            return false;
    }
    memcpy(member, &list, sizeof list);
    return true;
}

static bool decode_field(struct str *bytes, const struct field *field, struct arena *arena,
                         void *member)
{
    switch (field->kind) {
    case FIELD_KIND_BOOL:
        return decode_bool(bytes, member);
    case FIELD_KIND_STR:
        return decode_str(bytes, member);
    case FIELD_KIND_ENUM:
        return decode_enum(bytes, field->names, member);
    case FIELD_KIND_RECORD:
        return decode_record(bytes, field->record, arena, member);
    case FIELD_KIND_STRS:
    case FIELD_KIND_LIST:
        return decode_list(bytes, item_record(field), arena, member);
    default:
        return take(bytes, member, least_size(field));
    }
}

static bool decode_record(struct str *bytes, const struct record *record, struct arena *arena,
                          char *value)
{
    for (size_t i = 0; i < record->field_count; i++) {
        if (!decode_field(bytes, &record->fields[i], arena, value + record->fields[i].offset))
            return false;
    }
    return true;
}

bool record_decode(struct str bytes, const struct record *record, struct arena *arena, void *value)
{
    memset(value, 0, record->size);
    return decode_record(&bytes, record, arena, value) && bytes.len == 0;
}

void record_clone(const struct record *record, const void *value, struct arena *arena, void *copy)
{
    AUTO(buf_release) struct buf bytes = {0};
    record_encode(&bytes, record, value);
    UNUSED bool decoded = record_decode(arena_copy(arena, buf_str(&bytes)), record, arena, copy);
    assert(decoded);
}

struct str record_json_key(char key[static RECORD_KEY_BYTES], const char *name)
{
    size_t len = 0;
    for (size_t i = 0; name[i] && len < RECORD_KEY_BYTES - 1; i++) {
        if (name[i] != '_')
            key[len++] = (char)(i && name[i - 1] == '_' ? toupper(name[i]) : name[i]);
    }
    key[len] = '\0';
    return (struct str){key, len};
}

static void put_object(struct buf *out, const struct record *record, const void *value)
{
    json_open_object(out, NULL);
    record_put_json(out, record, value);
    json_close_object(out);
}

static void put_field(struct buf *out, const struct field *field, const void *member)
{
    switch (field->kind) {
    case FIELD_KIND_BOOL:
        json_put_bool(out, NULL, *(const bool *)member);
        break;
    case FIELD_KIND_U32:
        json_put_int(out, NULL, u32_at(member));
        break;
    case FIELD_KIND_U64:
        json_put_int(out, NULL, *(const int64_t *)member);
        break;
    case FIELD_KIND_STR:
        json_put_str(out, NULL, *(const struct str *)member);
        break;
    case FIELD_KIND_STRS:
        json_put_strs(out, NULL, member);
        break;
    case FIELD_KIND_ENUM:
        json_put_str(out, NULL, str_from(field->names[u32_at(member)]));
        break;
    case FIELD_KIND_RECORD:
        put_object(out, field->record, member);
        break;
    case FIELD_KIND_LIST:
        json_open_array(out, NULL);
        for (size_t i = 0; i < list_at(member).count; i++)
            put_object(out, field->record, list_at(member).items + i * field->record->size);
        json_close_array(out);
        break;
    }
}

void record_put_json(struct buf *out, const struct record *record, const void *value)
{
    for (size_t i = 0; i < record->field_count; i++) {
        json_put_key(out, RECORD_JSON_KEY(record->fields[i].name));
        put_field(out, &record->fields[i], (const char *)value + record->fields[i].offset);
    }
}

static void read_list(struct json_object *array, const struct field *field, struct arena *arena,
                      void *member)
{
    const struct record *item = item_record(field);
    struct list list = {.count = (uint32_t)json_count(array)};
    if (list.count)
        list.items = arena_alloc(arena, list.count, item->size);
    for (size_t i = 0; i < list.count; i++) {
        void *value = list.items + i * item->size;
        if (field->kind == FIELD_KIND_STRS)
            *(struct str *)value = json_str(json_at(array, i));
        else
            record_read_json(json_at(array, i), item, arena, value);
    }
    memcpy(member, &list, sizeof list);
}

static void read_field(struct json_object *object, const struct field *field, struct arena *arena,
                       void *member)
{
    const char *key = RECORD_JSON_KEY(field->name).ptr;
    switch (field->kind) {
    case FIELD_KIND_BOOL:
        *(bool *)member = json_get_bool(object, key);
        break;
    case FIELD_KIND_U32:
        *(uint32_t *)member = (uint32_t)json_get_int(object, key, 0);
        break;
    case FIELD_KIND_U64:
        *(uint64_t *)member = (uint64_t)json_get_int(object, key, 0);
        break;
    case FIELD_KIND_STR:
        *(struct str *)member = json_get_str(object, key);
        break;
    case FIELD_KIND_ENUM: {
        int found = record_enum_value(field->names, json_get_str(object, key));
        memcpy(member, &(uint32_t){found < 0 ? 0 : (uint32_t)found}, sizeof(uint32_t));
        break;
    }
    case FIELD_KIND_RECORD:
        record_read_json(json_get(object, key), field->record, arena, member);
        break;
    case FIELD_KIND_STRS:
    case FIELD_KIND_LIST:
        read_list(json_get(object, key), field, arena, member);
        break;
    }
}

void record_read_json(struct json_object *object, const struct record *record, struct arena *arena,
                      void *value)
{
    for (size_t i = 0; i < record->field_count; i++)
        read_field(object, &record->fields[i], arena, (char *)value + record->fields[i].offset);
}

uint64_t record_fingerprint(const struct record *record, uint64_t seed)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        seed = hash_str(str_from(field->name), seed + field->kind);
        if (field->record)
            seed = record_fingerprint(field->record, seed);
        for (const char *const *name = field->names; name && *name; name++)
            seed = hash_str(str_from(*name), seed);
    }
    return seed + record->field_count;
}

int record_enum_value(const char *const *names, struct str name)
{
    for (int i = 0; names[i]; i++) {
        if (str_is(name, names[i]))
            return i;
    }
    return -1;
}
