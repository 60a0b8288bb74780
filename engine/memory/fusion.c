#include "engine/memory/fusion.h"

#include <stdlib.h>

/* Full coverage is worth this many times the whole range of nearness. */
#define KEYWORD_WEIGHT 2.0
/* Among a handful of hits, cosines closer together than this are not a whole range apart. */
#define LEAST_RANGE (0.02 * HIT_SCALE)

struct ranked {
    const struct memory_hit *hit;
    double score;
};

static int best_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->hit->keyword_rank != b->hit->keyword_rank)
        return a->hit->keyword_rank < b->hit->keyword_rank ? -1 : 1;
    return (a->hit > b->hit) - (a->hit < b->hit);
}

struct memory_hits fusion_rank(const struct memory_hits *hits, size_t count, struct arena *arena)
{
    struct ranked *ranking = ARENA_ARRAY(arena, struct ranked, hits->count + 1);
    size_t embedded = 0;
    for (size_t i = 0; i < hits->count; i++) {
        ranking[i] = (struct ranked){&hits->items[i], hits->items[i].nearness};
        embedded += hits->items[i].nearness > 0;
    }
    qsort(ranking, hits->count, sizeof *ranking, best_first);
    double last = embedded ? ranking[size_min(embedded, SEARCH_DEPTH) - 1].score : 0;
    double range = ranking[0].score - last > LEAST_RANGE ? ranking[0].score - last : LEAST_RANGE;

    for (struct ranked *next = ranking; next < ranking + hits->count; next++) {
        double coverage = (double)next->hit->coverage / HIT_SCALE;
        double meaning = next->hit->nearness ? (next->hit->nearness - last) / range : coverage;
        next->score = (meaning > 0 ? meaning : 0) + KEYWORD_WEIGHT * coverage * coverage;
    }
    qsort(ranking, hits->count, sizeof *ranking, best_first);
    struct memory_hits best = {0};
    for (size_t i = 0; i < size_min(count, hits->count); i++)
        *VEC_PUSH(arena, &best) = *ranking[i].hit;
    return best;
}
