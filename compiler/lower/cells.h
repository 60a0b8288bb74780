/* Walks the cells of a row of the decision table (see table.h).
 *
 *     struct cells cells = {.match = match};
 *     while (cells_next(&cells))
 *         use(cells.shape, cells.key); */
#ifndef OCL_LOWER_CELLS_H
#define OCL_LOWER_CELLS_H

#include "stdlib/artifact/table.h"

/* Places times roles can grow faster than the config does. */
enum { TABLE_MAX_CELLS = 4 * 1024 * 1024 };

struct cells {
    const struct match *match;
    uint64_t done;
    uint32_t shape;
    struct str key; /* valid until the next call */
    char room[CELL_KEY_MAX];
};

uint64_t cells_count(const struct match *match);

/* Skips a cell that no message could have. */
bool cells_next(struct cells *cells);

#endif
