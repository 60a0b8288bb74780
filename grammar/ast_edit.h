/* Builds and changes trees. All text that is passed in is borrowed, and must be NUL-terminated. */
#ifndef OCL_GRAMMAR_AST_EDIT_H
#define OCL_GRAMMAR_AST_EDIT_H

#include "grammar/ast.h"

/* Owns nodes. The zero value is empty. */
struct ast_pool {
    struct arena arena;
    struct ast_extra *indexed;
};

void ast_pool_release(struct ast_pool *pool);

NEVER_NULL struct ast *ast_new(struct ast_pool *pool, enum ast_kind kind, struct span span);

/* A copy of one node as it is now. Its children are shared, and still name the node as parent. */
NEVER_NULL struct ast *ast_snapshot(struct ast_pool *pool, const struct ast *node);

static inline void ast_mark(struct ast *node, unsigned flags)
{
    node->flags |= (uint8_t)flags;
}

static inline void ast_set_key(struct ast *node, struct str key)
{
    node->key = str_ptr(key);
    node->key_len = (uint32_t)key.len;
}

static inline void ast_set_text(struct ast *node, struct str text)
{
    node->text = str_ptr(text);
    node->size = (uint32_t)text.len;
}

/* Changes a string's value and leaves its ast_written() as it is. */
void ast_substitute(struct ast_pool *pool, struct ast *node, struct str text);
/* Makes ast_written() follow the value again. */
void ast_forget_written(struct ast *node);

void ast_set_origin(struct ast_pool *pool, struct ast *node, const struct ast *origin);
void ast_set_includer(struct ast_pool *pool, struct ast *node, const struct ast *includer);

/* Adds a child at the end, in constant time. An object must not have its key yet. */
void ast_append(struct ast_pool *pool, struct ast *container, struct ast *child);

/* Gives a node the value and the spans of another, which is used up. Its key and position stay. */
void ast_assign(struct ast *node, const struct ast *value);

/* Takes a child out of its container. It keeps its parent and key, and so its path. */
void ast_detach(struct ast *child);

/* Takes all children out, and returns the first. They are still linked by next. */
struct ast *ast_take_children(struct ast *container);

#endif
