/* Puts hits in order, by meaning and keywords together.
 *
 * Models differ in how widely their cosines range, so a hit's is measured against the best of the
 * search and the last that the search went down to. Keywords count by the square of their coverage:
 * a hit with all of a question's rare words is likely its answer, while one with a single word of
 * four is likely chance. Fusing by rank could not tell those apart. */
#ifndef OCL_MEMORY_FUSION_H
#define OCL_MEMORY_FUSION_H

#include "engine/memory/order.h"

/* The best count of them, best first. */
struct memory_hits fusion_rank(const struct memory_hits *hits, size_t count, struct arena *arena);

#endif
