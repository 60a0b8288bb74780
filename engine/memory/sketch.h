/* Vectors, and their sketches: four bits a dimension, from which a cosine can be estimated by
 * reading an eighth of the bytes. A vector is a run of floats of length 1, at any alignment.
 *
 * A vector is first rotated, which keeps every angle but spreads a model's few large dimensions
 * over all the others, so that one set of 16 levels suits any model. */
#ifndef OCL_MEMORY_SKETCH_H
#define OCL_MEMORY_SKETCH_H

#include "stdlib/base/arena.h"

enum { VECTOR_MAX_DIMENSIONS = 8192 };

static inline size_t vector_dimensions(struct str vector)
{
    return vector.len / sizeof(float);
}

/* A vector in the direction of these floats. Empty if they have none, or are too many. */
struct str vector_normalised(struct arena *arena, struct str floats);

/* Both have the same number of dimensions. */
float vector_cosine(struct str a, struct str b);

size_t sketch_bytes(size_t dimensions);

struct sketch_fit {
    float scale;
    float tolerance; /* an estimate is very rarely further than this from the cosine */
};

/* Fills sketch_bytes() of codes. */
struct sketch_fit sketch_make(struct str vector, uint8_t *codes);

/* A query, ready to be compared with sketches. */
struct probe {
    int8_t *levels;
    size_t code_bytes;
    float scale;
    float offset;
    int32_t (*dot)(const uint8_t *codes, const int8_t *levels, size_t code_bytes);
};

/* A probe's dot where the processor has nothing faster. */
int32_t sketch_dot_portable(const uint8_t *codes, const int8_t *levels, size_t code_bytes);

struct probe probe_make(struct arena *arena, struct str vector);

/* The tolerance for one estimate: the nearer two vectors are, the less their sketches err. */
float sketch_tolerance_at(float tolerance, float estimate);

static inline float probe_estimate(const struct probe *probe, const uint8_t *codes, float scale)
{
    float dot = (float)probe->dot(codes, probe->levels, probe->code_bytes);
    return (dot - probe->offset) * probe->scale * scale;
}

#endif
