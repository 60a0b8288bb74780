/* The config's schema, as tables that generate.c makes at build time. They refer to one another by
 * index, so that they need no relocation and a run pages in only what it touches. */
#ifndef OCL_PRELUDE_SCHEMA_H
#define OCL_PRELUDE_SCHEMA_H

#include "stdlib/base/str.h"

/* Indices into schema_nodes. */
enum { SCHEMA_NOTHING, SCHEMA_ANYTHING };

enum schema_type {
    SCHEMA_NULL = 1 << 0,
    SCHEMA_BOOLEAN = 1 << 1,
    SCHEMA_INTEGER = 1 << 2,
    SCHEMA_FRACTION = 1 << 3,
    SCHEMA_STRING = 1 << 4,
    SCHEMA_ARRAY = 1 << 5,
    SCHEMA_OBJECT = 1 << 6,
    SCHEMA_ANY_TYPE = (1 << 7) - 1,
};

enum schema_flag {
    SCHEMA_EXTENSION = 1 << 0, /* for the engine only */
    SCHEMA_SECRET = 1 << 1,    /* the value, and all that is inside it */
    SCHEMA_REFERENCE = 1 << 2, /* a SecretRef, whose members are not secret */
    SCHEMA_ID = 1 << 3,        /* the engine takes a bare integer for a string, here and inside */
    SCHEMA_REQUIRED = 1 << 4,  /* of a member */
};

/* The bytes at schema_texts + offset, which end in a NUL. */
struct schema_text {
    uint16_t offset;
    uint16_t len;
};

/* Consecutive rows of schema_entries or of schema_constraints. */
struct schema_run {
    uint16_t first;
    uint16_t count;
};

/* A member of an object, a branch of a union (without a name), or an allowed value (without a node:
 * the name is then a string, or the JSON of another scalar, and the flags hold its type). */
struct schema_entry {
    struct schema_text name;
    uint16_t node;
    uint16_t flags;
};

enum schema_keyword {
    SCHEMA_MINIMUM,
    SCHEMA_ABOVE,
    SCHEMA_MAXIMUM,
    SCHEMA_MIN_SIZE,
    SCHEMA_MAX_SIZE,
    SCHEMA_PATTERN,
    SCHEMA_URL,
    SCHEMA_UNIQUE,
    SCHEMA_NAMES, /* every key fits the node */
    SCHEMA_ALSO,  /* the value fits the node too */
    SCHEMA_NOT,
};

struct schema_constraint {
    double number;
    struct schema_text text;
    uint16_t node;
    uint8_t keyword;
    uint8_t types; /* that it applies to */
};

struct schema_node {
    uint8_t types;
    uint8_t flags;
    uint16_t required_count;
    struct schema_run members; /* in the order of schema_compare_names() */
    struct schema_run values;
    struct schema_run branches;
    struct schema_run constraints;
    uint16_t others; /* the node for any other member */
    uint16_t items;
};

extern const char schema_texts[];
extern const struct schema_entry schema_entries[];
extern const struct schema_constraint schema_constraints[];
extern const struct schema_node schema_nodes[];
extern const uint16_t schema_root;

/* The release of OpenClaw that the schema is from. */
extern const char schema_release[];
/* The same schema with our extensions, as compact JSON Schema for editors. */
extern const char schema_json[];

static inline struct str schema_str(struct schema_text text)
{
    return (struct str){schema_texts + text.offset, text.len};
}

/* By length first, which settles most comparisons at once. */
static inline int schema_compare_names(struct str a, struct str b)
{
    return a.len != b.len ? (a.len < b.len ? -1 : 1) : memcmp(a.ptr, b.ptr, a.len);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declarator */
#define SCHEMA_EACH(row, table, run)                                                               \
    for (__typeof__((table)[0]) *row = (table) + (run).first;                                      \
         row < (table) + (run).first + (run).count; row++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
