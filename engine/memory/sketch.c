#include "engine/memory/sketch.h"

#include <math.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* A group's first 32 dimensions are the low halves of its bytes, and the next 32 the high. */
enum { GROUP_BYTES = 32, GROUP = 2 * GROUP_BYTES, TOP_CODE = 15, LANES = 16 };

#define MIDDLE_CODE (TOP_CODE / 2.0F)
/* For a normal distribution and 16 even levels: the best step, in deviations. */
#define STEP 0.335F
#define TOLERATED_ERRORS 3.0F
/* Below this, the rounding of the query is the larger error. */
#define LEAST_SINE 0.25F

static float value_at(struct str vector, size_t index)
{
    float value;
    memcpy(&value, vector.ptr + index * sizeof value, sizeof value);
    return value;
}

struct str vector_normalised(struct arena *arena, struct str floats)
{
    size_t dimensions = vector_dimensions(floats);
    double squares = 0;
    for (size_t i = 0; i < dimensions; i++)
        squares += (double)value_at(floats, i) * value_at(floats, i);
    if (!isnormal(squares) || dimensions > VECTOR_MAX_DIMENSIONS)
        return STR("");
    double scale = 1 / sqrt(squares);
    float *values = ARENA_ARRAY(arena, float, dimensions);
    for (size_t i = 0; i < dimensions; i++)
        values[i] = (float)(value_at(floats, i) * scale);
    return (struct str){(const char *)values, dimensions * sizeof *values};
}

float vector_cosine(struct str a, struct str b)
{
    size_t dimensions = vector_dimensions(a);
    size_t i = 0;
    float sums[LANES] = {0};
    for (; i + LANES <= dimensions; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += value_at(a, i + lane) * value_at(b, i + lane);
    }
    float sum = 0;
    for (; i < dimensions; i++)
        sum += value_at(a, i) * value_at(b, i);
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

size_t sketch_bytes(size_t dimensions)
{
    return (dimensions + GROUP - 1) / GROUP * GROUP_BYTES;
}

/* Flips signs in a fixed, patternless way, then applies a Walsh-Hadamard transform to the largest
 * blocks that fit. The result has 2 * sketch_bytes() values. */
static float *rotate(struct arena *arena, struct str vector)
{
    size_t count = 2 * sketch_bytes(vector_dimensions(vector));
    size_t block = count & -count;
    float *values = ARENA_ARRAY(arena, float, count);
    float scale = 1 / sqrtf((float)block);
    uint32_t noise = 1;
    for (size_t i = 0; i < vector_dimensions(vector); i++) {
        noise = noise * 1664525 + 1013904223;
        values[i] = value_at(vector, i) * (noise >> 31 ? scale : -scale);
    }
    for (size_t half = 1; half < block; half *= 2) {
        for (size_t start = 0; start < count; start += 2 * half) {
            for (size_t i = start; i < start + half; i++) {
                float difference = values[i] - values[i + half];
                values[i] += values[i + half];
                values[i + half] = difference;
            }
        }
    }
    return values;
}

struct sketch_fit sketch_make(struct str vector, uint8_t *codes)
{
    AUTO(arena_release) struct arena arena = {0};
    const float *values = rotate(&arena, vector);
    size_t bytes = sketch_bytes(vector_dimensions(vector));
    float per_step = sqrtf((float)(2 * bytes)) / STEP;
    float agreement = 0;
    float squares = 0;
    memset(codes, 0, bytes);
    for (size_t i = 0; i < 2 * bytes; i++) {
        float level = values[i] * per_step + MIDDLE_CODE + 0.5F;
        unsigned code = level >= TOP_CODE ? TOP_CODE : level > 0 ? (unsigned)level : 0;
        codes[i / GROUP * GROUP_BYTES + i % GROUP_BYTES] |=
            (uint8_t)(i % GROUP < GROUP_BYTES ? code : code << 4);
        float rounded = (float)code - MIDDLE_CODE;
        agreement += values[i] * rounded;
        squares += rounded * rounded;
    }
    /* At this scale the sketch is the vector plus an error at right angles to it. */
    float scale = 1 / agreement;
    float error_a_dimension = fmaxf(squares * scale * scale - 1, 0) / (float)(2 * bytes);
    return (struct sketch_fit){scale, TOLERATED_ERRORS * sqrtf(error_a_dimension)};
}

int32_t sketch_dot_portable(const uint8_t *codes, const int8_t *levels, size_t code_bytes)
{
    int32_t sum = 0;
    for (const uint8_t *end = codes + code_bytes; codes < end; codes += GROUP_BYTES) {
        for (size_t i = 0; i < GROUP_BYTES; i++)
            sum += (codes[i] & TOP_CODE) * levels[i] + (codes[i] >> 4) * levels[i + GROUP_BYTES];
        levels += GROUP;
    }
    return sum;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static int32_t dot_avx2(const uint8_t *codes, const int8_t *levels,
                                                        size_t code_bytes)
{
    const __m256i mask = _mm256_set1_epi8(TOP_CODE);
    __m256i sums = _mm256_setzero_si256();
    for (size_t i = 0; i < code_bytes; i += GROUP_BYTES) {
        const __m256i_u *pair = (const __m256i_u *)(levels + 2 * i);
        __m256i packed = _mm256_loadu_si256((const __m256i_u *)(codes + i));
        __m256i low = _mm256_maddubs_epi16(packed & mask, pair[0]);
        __m256i high = _mm256_maddubs_epi16(_mm256_srli_epi16(packed, 4) & mask, pair[1]);
        __m256i both = _mm256_madd_epi16(_mm256_add_epi16(low, high), _mm256_set1_epi16(1));
        sums = _mm256_add_epi32(sums, both);
    }
    __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    half = _mm_hadd_epi32(half, half);
    return _mm_cvtsi128_si32(_mm_hadd_epi32(half, half));
}
#endif

struct probe probe_make(struct arena *arena, struct str vector)
{
    const float *values = rotate(arena, vector);
    size_t count = 2 * sketch_bytes(vector_dimensions(vector));
    struct probe probe = {
        .levels = ARENA_ARRAY(arena, int8_t, count),
        .code_bytes = count / 2,
        .dot = sketch_dot_portable,
    };
    for (size_t i = 0; i < count; i++)
        probe.scale = fmaxf(probe.scale, fabsf(values[i]) / INT8_MAX);
    for (size_t i = 0; i < count; i++) {
        probe.levels[i] = (int8_t)lrintf(values[i] / probe.scale);
        probe.offset += MIDDLE_CODE * (float)probe.levels[i];
    }
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        probe.dot = dot_avx2;
#endif
    return probe;
}

float sketch_tolerance_at(float tolerance, float estimate)
{
    return tolerance * sqrtf(fmaxf(1 - estimate * estimate, LEAST_SINE * LEAST_SINE));
}
