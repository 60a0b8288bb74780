/* Plain structs as bytes, for the artifact and for messages between processes. A table of fields
 * describes each struct once; encoding, checked decoding and JSON all follow from it.
 *
 *     struct mount { struct str source; bool read_only; };
 *     RECORD(mount, FIELD(mount, source), FIELD(mount, read_only));    defines mount_record
 *
 * Fields follow one another with no padding, little-endian: a bool is 1 byte, a uint32_t or an enum
 * 4, a uint64_t 8. A string is its 4-byte length, its bytes and a NUL; a list is its 4-byte count
 * and its items. A record may not contain itself, so nesting is bounded by the tables. */
#ifndef OCL_BASE_RECORD_H
#define OCL_BASE_RECORD_H

#include "stdlib/base/buf.h"
#include "stdlib/base/vec.h"

enum field_kind {
    FIELD_KIND_BOOL,
    FIELD_KIND_U32,
    FIELD_KIND_U64,
    FIELD_KIND_STR,
    FIELD_KIND_STRS,
    FIELD_KIND_ENUM,
    FIELD_KIND_RECORD,
    FIELD_KIND_LIST,
};

struct field {
    const char *name; /* as in C; JSON gets it in camel case */
    size_t offset;
    enum field_kind kind;
    const struct record *record; /* of a nested record, or of a list's items */
    const char *const *names;    /* of an enum's values, ending in NULL */
};

struct record {
    size_t size;
    const struct field *fields;
    size_t field_count;
};

/* clang-format off */
#define FIELD(tag, member) FIELD_AS(tag, member, #member)
/* For a member whose name in JSON is another, or that lies within a member. */
#define FIELD_AS(tag, member, name)                                                                \
    {name, offsetof(struct tag, member),                                                           \
     _Generic(((struct tag *)0)->member,                                                           \
              bool: FIELD_KIND_BOOL, uint32_t: FIELD_KIND_U32, uint64_t: FIELD_KIND_U64,           \
              struct str: FIELD_KIND_STR, struct strs: FIELD_KIND_STRS), NULL, NULL}
#define FIELD_ENUM(tag, member, names)                                                             \
    {#member, offsetof(struct tag, member), FIELD_KIND_ENUM, NULL, names}
/* These two compile only if the member really is a struct inner, or a VEC of them. */
#define FIELD_RECORD(tag, member, inner)                                                           \
    {#member, offsetof(struct tag, member),                                                        \
     _Generic(((struct tag *)0)->member, struct inner: FIELD_KIND_RECORD), &inner##_record, NULL}
#define FIELD_LIST(tag, member, inner)                                                             \
    {#member, offsetof(struct tag, member),                                                        \
     _Generic(((struct tag *)0)->member.items, struct inner *: FIELD_KIND_LIST),                   \
     &inner##_record, NULL}
#define RECORD(tag, ...)                                                                           \
    static const struct field tag##_fields[] = {__VA_ARGS__};                                      \
    const struct record tag##_record = {sizeof(struct tag), tag##_fields, COUNT_OF(tag##_fields)}
/* clang-format on */

void record_encode(struct buf *out, const struct record *record, const void *value);

/* Fills *value from exactly these bytes, or returns false. Strings point into bytes and end in a
 * NUL; lists are allocated in the arena, in proportion to the input. */
MUST_USE bool record_decode(struct str bytes, const struct record *record, struct arena *arena,
                            void *value);

/* Fills *copy with a deep copy of *value, kept in the arena. */
void record_clone(const struct record *record, const void *value, struct arena *arena, void *copy);

/* Writes the fields as members of a JSON object that the caller has opened. */
void record_put_json(struct buf *out, const struct record *record, const void *value);

struct json_object;

/* Sets each field from the member of its name; to zero if that is absent or of another type.
 * Strings borrow from the JSON, and lists are allocated in the arena. */
void record_read_json(struct json_object *object, const struct record *record, struct arena *arena,
                      void *value);

/* A field's name as JSON has it. The text lasts for its block. */
#define RECORD_JSON_KEY(name) record_json_key((char[RECORD_KEY_BYTES]){0}, name)

enum { RECORD_KEY_BYTES = 64 };
struct str record_json_key(char key[static RECORD_KEY_BYTES], const char *name);

/* Changes whenever the encoding or the meaning of a field would. */
uint64_t record_fingerprint(const struct record *record, uint64_t seed);

/* The position of a name in an enum's names, or -1. */
int record_enum_value(const char *const *names, struct str name);

#endif
