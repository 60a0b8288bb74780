#include "engine/memory/sketch.h"
#include "engine/memory/stored.h"
#include "stdlib/base/file.h"
#include "tests/memory/sample.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NOTES = 600, QUERIES = 20, NEAREST = 10 };

static const char *const file_names[] = {MEMORY_DATABASE, MEMORY_DATABASE "-wal", "main.index"};

struct fixture {
    struct arena arena;
    char folder[32];
    struct event_base *loop;
    struct collection collection;
    struct sample sample;
    struct space space;
};

static void set_up(struct fixture *fixture, size_t dimensions)
{
    struct error error;
    *fixture = (struct fixture){
        .folder = "/tmp/ocl-collection-XXXXXX",
        .loop = loop_new(),
        .sample = {.seed = dimensions, .dimensions = dimensions, .clusters = 5, .spread = 0.5F},
    };
    assert_true(collection_open(&fixture->collection, fixture->loop,
                                str_from(mkdtemp(fixture->folder)), &error));
    fixture->space = sample_store(&fixture->sample, &fixture->collection, NOTES, &fixture->arena);
    assert_true(collection_finish(&fixture->collection, &error));
}

static const char *path_of(struct fixture *fixture, const char *name)
{
    return arena_printf(&fixture->arena, "%s/%s", fixture->folder, name).ptr;
}

static void tear_down(struct fixture *fixture)
{
    collection_close(&fixture->collection);
    for (size_t i = 0; i < COUNT_OF(file_names); i++)
        unlink(path_of(fixture, file_names[i]));
    rmdir(fixture->folder);
    event_base_free(fixture->loop);
    arena_release(&fixture->arena);
}

static struct neighbours nearest(struct fixture *fixture, struct str query)
{
    fixture->space = space_find(&fixture->collection, SAMPLE_AGENT);
    struct str scope = SAMPLE_SCOPE;
    return vector_index_search(&fixture->collection, &fixture->space, &(struct strs){&scope, 1, 1},
                               query, NEAREST, &fixture->arena);
}

static void the_index_finds_what_an_exact_scan_does(UNUSED void **state)
{
    static const size_t sizes[] = {7, 100, 384, 1536};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct fixture fixture;
        set_up(&fixture, sizes[i]);
        size_t agreed = 0;
        for (size_t q = 0; q < QUERIES; q++) {
            struct str query = sample_vector(&fixture.sample, &fixture.arena);
            float cosines[NOTES];
            for (size_t n = 0; n < NOTES; n++)
                cosines[n] = vector_cosine(query, fixture.sample.vectors[n]);
            struct neighbours found = nearest(&fixture, query);
            agreed += sample_agreement(&fixture.sample, cosines, &found);
        }
        assert_in_range(agreed, QUERIES * NEAREST - 2, QUERIES * NEAREST);
        tear_down(&fixture);
    }
}

/* The probe has the fastest kernel that this processor can run. */
static void every_kernel_gives_the_same_product(UNUSED void **state)
{
    static const size_t sizes[] = {1, 64, 100, 1536, VECTOR_MAX_DIMENSIONS};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        AUTO(arena_release) struct arena arena = {0};
        struct sample sample = {
            .seed = sizes[i], .dimensions = sizes[i], .clusters = 5, .spread = 0.5F};
        struct probe probe = probe_make(&arena, sample_vector(&sample, &arena));
        size_t bytes = probe.code_bytes;
        uint8_t *codes = arena_alloc(&arena, 1, bytes);
        for (size_t n = 0; n < QUERIES; n++) {
            sketch_make(sample_vector(&sample, &arena), codes);
            assert_int_equal(sketch_dot_portable(codes, probe.levels, bytes),
                             probe.dot(codes, probe.levels, bytes));
        }
        memset(codes, UINT8_MAX, bytes);
        memset(probe.levels, INT8_MAX, 2 * bytes);
        assert_int_equal(sketch_dot_portable(codes, probe.levels, bytes),
                         2 * bytes * 15 * INT8_MAX);
        assert_int_equal(probe.dot(codes, probe.levels, bytes), 2 * bytes * 15 * INT8_MAX);
    }
}

static bool on_disk(struct fixture *fixture, struct str bytes)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(file_names); i++) {
        AUTO(buf_release) struct buf content = {0};
        struct error error;
        found = found || (file_read(path_of(fixture, file_names[i]), 64 * MIB, &content, &error) &&
                          str_contains(buf_str(&content), bytes));
    }
    return found;
}

static void assert_traces(struct fixture *fixture, size_t note, const char *word, bool expected)
{
    struct str vector = fixture->sample.vectors[note];
    size_t bytes = sketch_bytes(vector_dimensions(vector));
    uint8_t *codes = arena_alloc(&fixture->arena, 1, bytes);
    sketch_make(vector, codes);
    assert_int_equal(on_disk(fixture, str_from(word)), expected);
    assert_int_equal(on_disk(fixture, vector), expected);
    assert_int_equal(on_disk(fixture, (struct str){(char *)codes, bytes}), expected);
    assert_int_equal(nearest(fixture, vector).items[0].entry == (int64_t)note + 1, expected);
}

static bool is_first_session(UNUSED void *context, struct str session)
{
    return str_is(session, "s1");
}

static void forgetting_a_session_leaves_no_byte_of_its_notes(UNUSED void **state)
{
    struct fixture fixture;
    set_up(&fixture, 128);
    assert_traces(&fixture, 1, "zebra", true);
    size_t erased = 0;
    struct error error;
    assert_true(memory_forget(str_from(fixture.folder), is_first_session, NULL, &erased, &error));
    assert_int_equal(erased, NOTES / 2);
    assert_traces(&fixture, 1, "zebra", false);
    assert_traces(&fixture, 2, "quokka", true);
    tear_down(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_finds_what_an_exact_scan_does),
        cmocka_unit_test(every_kernel_gives_the_same_product),
        cmocka_unit_test(forgetting_a_session_leaves_no_byte_of_its_notes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
