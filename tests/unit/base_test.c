#include "tests/unit/unit.h"

#include "stdlib/base/dotenv.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/map.h"
#include "stdlib/base/record.h"
#include "stdlib/base/unicode.h"

#include <unistd.h>

static void folding_follows_javascript(UNUSED void **state)
{
    AUTO(arena_release) struct arena arena = {0};
    assert_str(unicode_fold(&arena, STR("\u00a0 BŁĘDY\ufeff\u3000")), "błędy");
    assert_str(unicode_fold(&arena, STR("\u200bA")), "\u200ba");
    assert_str(unicode_fold(&arena, STR("ΟΔΟΣ ΣΑ Σ")), "οδος σα σ");
    assert_str(unicode_fold(&arena, STR("İȺ")), "i\u0307ⱥ");
}

static void cuts_split_no_character(UNUSED void **state)
{
    assert_str(utf8_first_bytes(STR("a😀b"), 4), "a");
    assert_str(utf8_first_bytes(STR("a😀b"), 5), "a😀");
    assert_str(utf8_first_chars(STR("żółw"), 3), "żół");
}

static void written_json_is_always_valid(UNUSED void **state)
{
    AUTO(buf_release) struct buf out = {0};
    json_open_object(&out, NULL);
    json_put_str(&out, "a", STR("\"\\\n\0é\xff{"));
    json_open_array(&out, "b");
    json_put_int(&out, NULL, -1);
    json_put_raw(&out, NULL, STR(""));
    json_put_bool(&out, NULL, true);
    json_close_array(&out);
    json_close_object(&out);
    assert_str(buf_str(&out), "{\"a\":\"\\\"\\\\\\n\\u0000é\ufffd{\",\"b\":[-1,true]}");
}

static void indenting_leaves_strings_and_empty_containers_whole(UNUSED void **state)
{
    AUTO(buf_release) struct buf out = {0};
    json_indent(&out, STR("{\"a\":[],\"{,\\\":\":[1,{}],\"b\":{\"c\":null}}"));
    assert_string_equal(out.data, "{\n  \"a\": [],\n  \"{,\\\":\": [\n    1,\n    {}\n  ],\n"
                                  "  \"b\": {\n    \"c\": null\n  }\n}");
}

static void a_search_goes_on_after_a_false_start(UNUSED void **state)
{
    struct str text = STR("a:b::c");
    assert_ptr_equal(str_find(text, STR("::")), text.ptr + 3);
    assert_ptr_equal(str_find(text, STR("")), text.ptr);
    assert_null(str_find(str_first(text, 4), STR("::")));
}

static void fields_make_one_key_only_if_they_are_cut_alike(UNUSED void **state)
{
    enum { LENGTH = 600 };
    char bytes[LENGTH];
    struct str text = {memset(bytes, 0xff, LENGTH), LENGTH};
    AUTO(arena_release) struct arena arena = {0};
    AUTO(map_release) struct map keys = {0};
    for (size_t cut = 0; cut <= LENGTH; cut++) {
        AUTO(buf_release) struct buf key = {0};
        buf_add_field(&key, str_first(text, cut));
        buf_add_field(&key, str_skip(text, cut));
        map_put(&keys, arena_copy(&arena, buf_str(&key)), bytes);
    }
    assert_int_equal(keys.count, LENGTH + 1);
}

static void malformed_json_is_refused(UNUSED void **state)
{
    const struct str texts[] = {STR(""), STR("{"), STR("{} x"), STR("{}\0x"), STR("\"\xc0\x80\"")};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_null(json_parse(texts[i], &error));
    const char *const numbers[] = {"NaN", "[Infinity]", "{\"a\":[1.]}", "-.5", "00.5", "1.e3"};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_null(json_parse(str_from(numbers[i]), &error));
    AUTO(json_release)
    struct json_object *fractions = json_parse(STR("[-0.5,0e1,10.25E-2]"), &error);
    assert_int_equal(json_count(fractions), 3);
    AUTO(json_release) struct json_object *spaced = json_parse(STR(" {\"a\":7}\r\n"), &error);
    assert_int_equal(json_get_int(spaced, "a", 0), 7);
}

static void map_agrees_with_an_array(UNUSED void **state)
{
    enum { KEYS = 200 };
    AUTO(arena_release) struct arena arena = {0};
    AUTO(map_release) struct map map = {0};
    struct str keys[KEYS];
    bool present[KEYS] = {0};
    for (int i = 0; i < KEYS; i++)
        keys[i] = arena_printf(&arena, "%d", i);
    for (uint64_t step = 0; step < 5000; step++) {
        size_t chosen = hash_str(STR("seed"), step) % KEYS;
        present[chosen] = !present[chosen];
        if (present[chosen])
            map_put(&map, keys[chosen], &keys[chosen]);
        else
            map_remove(&map, keys[chosen]);
        for (int i = 0; i < KEYS; i++)
            assert_ptr_equal(map_get(&map, keys[i]), present[i] ? &keys[i] : NULL);
    }
}

enum colour { RED, GREEN };
static const char *const colour_names[] = {"red", "green", NULL};

struct leaf {
    enum colour colour;
    struct strs pet_names;
};

struct tree {
    bool alive;
    VEC(struct leaf) leaves;
};

RECORD(leaf, FIELD_ENUM(leaf, colour, colour_names), FIELD(leaf, pet_names));
RECORD(tree, FIELD(tree, alive), FIELD_LIST(tree, leaves, leaf));

static void records_decode_whole_or_not_at_all(UNUSED void **state)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf bytes = {0};
    AUTO(buf_release) struct buf json = {0};
    struct tree tree = {.alive = true};
    struct leaf *leaf = VEC_PUSH(&arena, &tree.leaves);
    leaf->colour = GREEN;
    strs_push(&arena, &leaf->pet_names, STR("x"));
    record_encode(&bytes, &tree_record, &tree);

    assert_true(record_decode(buf_str(&bytes), &tree_record, &arena, &tree));
    record_put_json(&json, &tree_record, &tree);
    assert_str(buf_str(&json),
               "\"alive\":true,\"leaves\":[{\"colour\":\"green\",\"petNames\":[\"x\"]}]");

    for (size_t i = 0; i < bytes.len; i++) {
        assert_false(record_decode(str_first(buf_str(&bytes), i), &tree_record, &arena, &tree));
        char kept = bytes.data[i];
        bytes.data[i] = 0x7f;
        assert_int_equal(record_decode(buf_str(&bytes), &tree_record, &arena, &tree), kept == 'x');
        bytes.data[i] = kept;
    }
}

static void dotenv_reads_what_people_write(UNUSED void **state)
{
    const char *path = "base_test.env";
    AUTO(arena_release) struct arena arena = {0};
    AUTO(map_release) struct map variables = {0};
    struct error error;
    assert_true(file_replace(path,
                             STR("\ufeffA=1\r\n# B=2\r\nexport C = \"x #y\\nz\" # note\r\n"
                                 "D='a\\n'\nE=plain # note\nF=\nG=last"),
                             0600, &error));
    assert_true(dotenv_load(path, &arena, &variables, &error));
    unlink(path);
    assert_int_equal(variables.count, 6);
    assert_string_equal(map_get(&variables, STR("A")), "1");
    assert_string_equal(map_get(&variables, STR("C")), "x #y\nz");
    assert_string_equal(map_get(&variables, STR("D")), "a\\n");
    assert_string_equal(map_get(&variables, STR("E")), "plain");
    assert_string_equal(map_get(&variables, STR("F")), "");
    assert_string_equal(map_get(&variables, STR("G")), "last");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_follows_javascript),
        cmocka_unit_test(cuts_split_no_character),
        cmocka_unit_test(written_json_is_always_valid),
        cmocka_unit_test(indenting_leaves_strings_and_empty_containers_whole),
        cmocka_unit_test(a_search_goes_on_after_a_false_start),
        cmocka_unit_test(fields_make_one_key_only_if_they_are_cut_alike),
        cmocka_unit_test(malformed_json_is_refused),
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(records_decode_whole_or_not_at_all),
        cmocka_unit_test(dotenv_reads_what_people_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
