/* The text of the containers that change, cut into one slot for each member or item. Whatever no
 * change touches is never cut up, and is printed as it was. */
#ifndef OCL_FIX_LAYOUT_H
#define OCL_FIX_LAYOUT_H

#include "compiler/config/config.h"

struct slot {
    const struct ast *written; /* as parsed, before includes and migrations */
    /* Offsets. The lead is the space and the comments before the key; the tail runs from the value
     * over its comma, if it has one, and the comments on the same line. */
    uint32_t lead;
    uint32_t comma; /* 0 if there is none */
    uint32_t tail_end;
    bool is_removed;
    bool is_moved;                     /* removed, but printed elsewhere with its comments */
    const struct ast *scalar;          /* its new value, if it has one */
    VEC(const struct ast *) followers; /* new members that are printed after it, or in its place */
    struct layout *inner;              /* if something inside it changes */
};

struct layout {
    VEC(struct slot) slots;
    VEC(const struct ast *) additions; /* printed at the end */
};

/* Set config and leave the rest zero. */
struct layouts {
    struct config *config;
    struct ast_pool pool;
    struct slot **roots; /* by file; NULL for one that does not change */
};

/* Fails if a secret would move from one file into another. */
MUST_USE bool layouts_plan(struct layouts *layouts, struct error *error);
void layouts_release(struct layouts *layouts);

/* Where a node that a migration moved was written, or where the cause of a new node was. */
struct slot *layout_slot_of(struct layouts *layouts, const struct ast *node);

bool layout_is_changed(const struct layouts *layouts, uint32_t file);

/* Appends the new text of a file. */
void layout_print(struct layouts *layouts, uint32_t file, struct buf *out);

#endif
