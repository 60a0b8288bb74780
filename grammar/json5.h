/* Reads JSON5 into a located tree, and carries on after mistakes. */
#ifndef OCL_GRAMMAR_JSON5_H
#define OCL_GRAMMAR_JSON5_H

#include "grammar/ast_edit.h"

enum { JSON5_MAX_DEPTH = 128, JSON5_MAX_ERRORS = 1000 };

enum json5_problem_kind {
    JSON5_SYNTAX,
    JSON5_NOT_TEXT,
    JSON5_TOO_DEEP,
    /* The file is valid despite these two. */
    JSON5_INVALID_UTF8,
    JSON5_DUPLICATE_KEY,
};

struct json5_problem {
    enum json5_problem_kind kind;
    const char *message; /* static, and so free of the file's text */
    struct span span;
    struct span opener;         /* the bracket that the message is about, if any */
    const struct ast *member;   /* of a duplicate key: the one that counts */
    const struct ast *replaced; /* and the one that does not */
};

struct json5_document {
    /* After an error: what could be read, or NULL. A damaged value is marked AST_INVALID, and so is
     * an object that may have lost a member. */
    struct ast *root;
    VEC(struct json5_problem) problems;
    uint32_t error_count;
    /* Brackets or quotes did not pair up, so values may be under the wrong keys. */
    bool structure_lost;
};

/* Also fills in the source's comments. Everything else that it makes belongs to the pool. */
struct json5_document json5_read(struct sources *sources, struct source *source,
                                 struct ast_pool *pool);

/* Calls visit for each string, number, word and comment in a range of a file, valid or not. The
 * range must not start inside one. */
void json5_each_atom(const struct sources *sources, struct span range,
                     void (*visit)(void *context, struct span span), void *context);

#endif
