#include "tests/memory/sample.h"

#include "engine/memory/entries.h"
#include "engine/memory/sketch.h"
#include "engine/os/paths.h"

#include <math.h>

enum { LARGE_DIMENSIONS = 3, FIELD_BITS = 12, FIELDS = 4 };

static uint64_t next_random(struct sample *sample)
{
    sample->seed = sample->seed * 6364136223846793005U + 1442695040888963407U;
    return sample->seed >> 16;
}

/* Near enough: the sum of four uniform numbers, scaled to a deviation of 1. */
static float next_normal(struct sample *sample)
{
    uint64_t bits = next_random(sample);
    float sum = 0;
    for (int i = 0; i < FIELDS; i++, bits >>= FIELD_BITS)
        sum += (float)(bits % (1 << FIELD_BITS)) / (1 << FIELD_BITS) - 0.5F;
    return sum * sqrtf(3);
}

struct str sample_vector(struct sample *sample, struct arena *arena)
{
    size_t dimensions = sample->dimensions;
    if (!sample->centres) {
        sample->centres = ARENA_ARRAY(arena, float, sample->clusters *dimensions);
        for (size_t i = 0; i < sample->clusters * dimensions; i++)
            sample->centres[i] = i % dimensions < LARGE_DIMENSIONS ? sqrtf((float)dimensions) / 3
                                                                   : next_normal(sample);
    }
    const float *centre = sample->centres + next_random(sample) % sample->clusters * dimensions;
    float values[VECTOR_MAX_DIMENSIONS];
    for (size_t i = 0; i < dimensions; i++)
        values[i] = centre[i] + sample->spread * next_normal(sample);
    return vector_normalised(arena, (struct str){(char *)values, dimensions * sizeof *values});
}

struct space sample_store(struct sample *sample, struct collection *collection, size_t count,
                          struct arena *arena)
{
    sample->vectors = ARENA_ARRAY(arena, struct str, count);
    sample->count = count;
    space_adopt(collection, SAMPLE_AGENT, STR("model"));
    struct space space = space_find(collection, SAMPLE_AGENT);
    for (size_t n = 0; n < count; n++) {
        AUTO(arena_release) struct arena scratch = {0};
        struct note note = {
            .author = SAMPLE_AGENT,
            .session = n % 2 ? STR("s1") : STR("s0"),
            .path = arena_printf(&scratch, OWN_NOTE_PREFIX "%zu", n),
            .scope = SAMPLE_SCOPE,
            .text = arena_printf(&scratch, "%s order %zu of customer c%zu",
                                 n % 2 ? "zebra" : "quokka", n, n % 997),
        };
        entries_put_note(collection, &note, NOTE_ORIGINAL);
        sample->vectors[n] = sample_vector(sample, arena);
        space_cache(collection, &space, digest_name(&scratch, note.text), sample->vectors[n]);
    }
    while (space_wanted(collection, &space, &(struct strs){0}, 1, arena).more)
        ;
    vector_index_refresh(collection, &space);
    return space;
}

size_t sample_agreement(const struct sample *sample, const float *cosines,
                        const struct neighbours *found)
{
    size_t agreed = 0;
    VEC_EACH (neighbour, found) {
        size_t nearer = 0;
        for (size_t n = 0; n < sample->count; n++)
            nearer += cosines[n] > cosines[neighbour->entry - 1];
        agreed += nearer < found->count;
    }
    return agreed;
}
