/* Seeded vectors in clusters, and a collection that holds them, for tests and benchmarks. */
#ifndef OCL_TESTS_MEMORY_SAMPLE_H
#define OCL_TESTS_MEMORY_SAMPLE_H

#include "engine/memory/vector_index.h"

#define SAMPLE_AGENT STR("main")
#define SAMPLE_SCOPE STR("private")

struct sample {
    uint64_t seed;
    size_t dimensions;
    size_t clusters;
    float spread; /* of a cluster, where its centre has length 1 */
    float *centres;
    struct str *vectors; /* entry n + 1 has vector n */
    size_t count;
};

/* A new vector from one of the clusters. As in real models, all have a few large dimensions in
 * common. */
struct str sample_vector(struct sample *sample, struct arena *arena);

/* Stores count notes with such vectors on an empty collection; note n is written by session "s" n
 * % 2.
 */
struct space sample_store(struct sample *sample, struct collection *collection, size_t count,
                          struct arena *arena);

/* How many of the found entries are among the truly nearest, given every vector's cosine. */
size_t sample_agreement(const struct sample *sample, const float *cosines,
                        const struct neighbours *found);

#endif
