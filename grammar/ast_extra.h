/* The fields of a node that few nodes use. For ast.c and ast_edit.c alone. */
#ifndef OCL_GRAMMAR_AST_EXTRA_H
#define OCL_GRAMMAR_AST_EXTRA_H

#include "grammar/ast.h"
#include "stdlib/base/map.h"

struct ast_extra {
    const struct ast *origin;
    const struct ast *includer;
    struct str written;
    struct ast *last;               /* of a large container */
    struct map members;             /* of a large object */
    struct ast_extra *next_indexed; /* in the pool's list of maps to release */
};

#endif
