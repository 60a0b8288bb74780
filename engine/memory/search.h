/* Finds a collection's best entries for a query, by keyword and by meaning, and measures each of
 * them both ways. The measures do not depend on the size of the collection, so that hits from
 * several can be ranked together (fusion.h). */
#ifndef OCL_MEMORY_SEARCH_H
#define OCL_MEMORY_SEARCH_H

#include "engine/memory/entries.h"

/* The order's vector is used only if the caller's space belongs to the order's model. */
struct memory_hits search_collection(struct collection *collection,
                                     const struct memory_caller *caller,
                                     const struct memory_order *order, struct arena *arena);

#endif
