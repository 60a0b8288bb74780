/* A JSON5 value that knows where it was written. Nodes and their text live in an arena.
 *
 * Every getter accepts NULL and a node of another kind, and then answers as for an absent value, so
 * lookups chain without checks. All text is NUL-terminated. */
#ifndef OCL_GRAMMAR_AST_H
#define OCL_GRAMMAR_AST_H

#include "grammar/source.h"

enum ast_kind {
    AST_ABSENT, /* the kind of NULL, and of a value lost to a syntax error */
    AST_NULL,
    AST_BOOL,
    AST_NUMBER,
    AST_STRING,
    AST_ARRAY,
    AST_OBJECT,
};

enum ast_flag {
    AST_SUSPECT = 1 << 0,     /* follows a syntax error on its line, so it may be a stray piece */
    AST_INTEGER = 1 << 1,     /* a number written as decimal digits, perhaps after a minus */
    AST_SECRET = 1 << 2,      /* in a secret place: never quoted, and ${VAR} is left as written */
    AST_SUBSTITUTED = 1 << 3, /* holds the value of a variable: quote ast_written() instead */
    AST_UNSET = 1 << 4,       /* names a variable that is not set, whose ${VAR} stays in the text */
    AST_INVALID = 1 << 5,     /* an error about this node has been reported */
    AST_KNOWN = 1 << 6,       /* the schema has a place for it */
    AST_SYNTHETIC = 1 << 7,   /* made by a migration; its spans are those of the cause */
};

struct ast {
    struct ast *parent;
    struct ast *next; /* the next member or item */
    const char *key;  /* NULL unless the parent is an object */
    union {
        const char *text;  /* of a string, or of a number as typed */
        struct ast *first; /* of an object or an array */
    };
    struct ast_extra *extra; /* what few nodes need */
    union {
        uint32_t key_len;
        uint32_t position; /* in an array */
    };
    uint32_t size;      /* bytes of text, members or items; 1 for true */
    uint32_t key_begin; /* of the key in the file; the same as begin without one */
    uint32_t begin;
    uint32_t end;
    uint16_t file;
    uint8_t kind;
    uint8_t flags;
};

static inline enum ast_kind ast_kind(const struct ast *node)
{
    return node ? (enum ast_kind)node->kind : AST_ABSENT;
}

static inline bool ast_is(const struct ast *node, enum ast_kind kind)
{
    return ast_kind(node) == kind;
}

/* Whether any of these flags is set. */
static inline bool ast_has(const struct ast *node, unsigned flags)
{
    return node && (node->flags & flags) != 0;
}

/* The first member of an object or item of an array. */
static inline struct ast *ast_first(const struct ast *node)
{
    return node && node->kind >= AST_ARRAY ? node->first : NULL;
}

static inline uint32_t ast_count(const struct ast *node)
{
    return node && node->kind >= AST_ARRAY ? node->size : 0;
}

/* Declares child as each member or item in turn, in the order of the file. Of duplicate keys there
 * is one member: the last value, in the position of the first, as in JavaScript. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define AST_EACH(child, node) for (struct ast *child = ast_first(node); child; child = child->next)

static inline struct str ast_key(const struct ast *node)
{
    return node && node->key ? (struct str){node->key, node->key_len} : STR("");
}

/* A string's value, or the digits of a bare integer as typed, however many. Otherwise empty. */
static inline struct str ast_str(const struct ast *node)
{
    bool has_text = ast_is(node, AST_STRING) || ast_has(node, AST_INTEGER);
    return has_text ? (struct str){node->text, node->size} : STR("");
}

static inline bool ast_bool(const struct ast *node, bool otherwise)
{
    return ast_is(node, AST_BOOL) ? node->size != 0 : otherwise;
}

double ast_number(const struct ast *node, double otherwise);

/* ast_str() as it was before any ${VAR} was substituted. */
struct str ast_written(const struct ast *node);

/* A member of an object, in constant time. */
struct ast *ast_find(const struct ast *object, struct str key);

static inline struct ast *ast_get(const struct ast *object, const char *key)
{
    return ast_find(object, str_from(key));
}

/* Follows keys joined by dots: ast_at(root, "agents.defaults.model"). */
struct ast *ast_at(const struct ast *node, const char *path);

/* The value; and its key, or the value again if it has none. The zero span for NULL. */
struct span ast_span(const struct ast *node);
struct span ast_key_span(const struct sources *sources, const struct ast *node);

/* The node as the file has it: itself, unless a migration moved or made it. Following ast_origin()
 * and parent in turn gives the path as it is spelt in the file. */
const struct ast *ast_origin(const struct ast *node);

/* What stands after the node's key in the text: ast_origin(), or the object with the $include that
 * brought it in. */
const struct ast *ast_site(const struct ast *node);

/* The path of ast_origin(), as bindings[1].match or as the items of a JSON array that the caller
 * has opened. */
struct str ast_path(struct arena *arena, const struct ast *node);
void ast_put_path(struct buf *out, const struct ast *node);

/* Appends compact JSON. Infinity and NaN become null. */
void ast_put_json(struct buf *out, const struct ast *node);

/* Whether two values are the same as written, whatever the order of their keys. */
bool ast_equal(const struct ast *a, const struct ast *b);

#endif
