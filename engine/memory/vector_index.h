/* Finds the entries whose vectors are nearest to a query's.
 *
 * A space's sketches lie in one flat file, which a search maps and reads through; only the kernel's
 * page cache holds it. The best estimates are then checked against the whole
 * vectors in the database. The database alone says what exists and in which scope; the file carries
 * a stamp that ties it to one state of the database, and is made again if the two differ. */
#ifndef OCL_MEMORY_VECTOR_INDEX_H
#define OCL_MEMORY_VECTOR_INDEX_H

#include "engine/memory/space.h"

struct neighbour {
    int64_t entry;
    float cosine;
};

struct neighbours {
    VEC_FIELDS(struct neighbour);
};

/* Brings the file up to date, taking the write lock only if it is not. */
void vector_index_refresh(struct collection *collection, struct space *space);

/* Up to count entries of these scopes, nearest first. The query has the space's dimensions. */
struct neighbours vector_index_search(struct collection *collection, struct space *space,
                                      const struct strs *scopes, struct str query, size_t count,
                                      struct arena *arena);

/* False if the entry has no vector yet. */
bool vector_index_cosine(struct collection *collection, const struct space *space, int64_t entry,
                         struct str query, float *cosine);

#endif
