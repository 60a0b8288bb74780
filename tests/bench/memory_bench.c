/* Times searches of a collection against an exact scan of the same vectors, held in memory as
 * floats. Usage: memory_bench FOLDER NOTES CLUSTERS SPREAD. Prints one JSON object. */
#include "engine/memory/search.h"
#include "tests/memory/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DIMENSIONS = 1536, QUERIES = 50, NEAREST = 10, LANES = 16 };

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));

/* The processor's time, so that other programs do not count. */
static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
scan_exactly(const struct sample *sample, struct str query, float *cosines)
{
    const lanes *wanted = (const lanes *)query.ptr;
    for (size_t n = 0; n < sample->count; n++) {
        const lanes *vector = (const lanes *)sample->vectors[n].ptr;
        lanes even = {0};
        lanes odd = {0};
        for (size_t i = 0; i < DIMENSIONS / LANES; i += 2) {
            even += vector[i] * wanted[i];
            odd += vector[i + 1] * wanted[i + 1];
        }
        even += odd;
        float sum = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            sum += even[lane];
        cosines[n] = sum;
    }
}

static void measure(struct sample *sample, struct collection *collection, struct space *space,
                    struct arena *arena)
{
    struct str scope = SAMPLE_SCOPE;
    struct memory_caller caller = {SAMPLE_AGENT, .readable = {&scope, 1, 1}};
    float *cosines = ARENA_ARRAY(arena, float, sample->count);
    double exact_ms = 0;
    double index_ms = 0;
    double whole_ms = 0;
    double first_ms = 0;
    size_t agreed = 0;
    for (size_t q = 0; q < QUERIES; q++) {
        struct memory_order order = {
            .text = arena_printf(arena, "What did customer c%zu order?", q),
            .model = STR("model"),
            .vector = sample_vector(sample, arena),
        };
        collection_unmap(collection);
        first_ms -= now_ms();
        vector_index_search(collection, space, &caller.readable, sample_vector(sample, arena),
                            NEAREST, arena);
        double start = now_ms();
        first_ms += start;
        scan_exactly(sample, order.vector, cosines);
        double scanned = now_ms();
        struct neighbours found =
            vector_index_search(collection, space, &caller.readable, order.vector, NEAREST, arena);
        double searched = now_ms();
        search_collection(collection, &caller, &order, arena);
        whole_ms += now_ms() - searched;
        index_ms += searched - scanned;
        exact_ms += scanned - start;
        agreed += sample_agreement(sample, cosines, &found);
    }
    printf("{\"exact\":%f,\"index\":%f,\"first\":%f,\"whole\":%f,\"recall\":%f}\n",
           exact_ms / QUERIES, index_ms / QUERIES, first_ms / QUERIES, whole_ms / QUERIES,
           (double)agreed / (QUERIES * NEAREST));
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return EXIT_FAILURE;
    AUTO(arena_release) struct arena arena = {0};
    struct sample sample = {
        .seed = 1,
        .dimensions = DIMENSIONS,
        .clusters = strtoul(argv[3], NULL, 10),
        .spread = strtof(argv[4], NULL),
    };
    struct event_base *loop = loop_new();
    struct collection collection;
    struct error error;
    bool ok = collection_open(&collection, loop, str_from(argv[1]), &error);
    if (ok) {
        struct space space = sample_store(&sample, &collection, strtoul(argv[2], NULL, 10), &arena);
        ok = collection_finish(&collection, &error);
        if (ok)
            measure(&sample, &collection, &space, &arena);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    collection_close(&collection);
    event_base_free(loop);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
