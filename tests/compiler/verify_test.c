/* Whatever the verifier accepts, the readers survive. This alters an artifact and mends its
 * checksum, so that only the verifier is in the way; the sanitizer build sees any stray read. */
#include "stdlib/artifact/admission.h"
#include "stdlib/artifact/layout.h"
#include "stdlib/base/file.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static void read_everything(const struct artifact *artifact)
{
    static struct str role = STR_INIT("r");
    static const struct route_input inputs[] = {
        {STR_INIT("telegram"), .peer = {PEER_DIRECT, STR_INIT("1"), {0}}},
        {STR_INIT("telegram"), .peer = {PEER_GROUP, STR_INIT("5:topic:2"), {0}}},
        {STR_INIT("discord"), .peer = {PEER_CHANNEL, STR_INIT("7"), {0}},
         .parent = {PEER_CHANNEL, STR_INIT("6"), STR_INIT("help")}, .guild_id = STR_INIT("g"),
         .roles = {&role, 1, 0}},
    };
    AUTO(arena_release) struct arena arena = {0};
    struct sender sender = {.id = STR("1"), .mentioned = true};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct route route;
        route_find(artifact, &inputs[i], &route);
        assert_int_equal(route.session_key[route.session_key_len], '\0');
        assert_non_null(route.matched_by);
        assert_non_null(admission_decide(artifact, &inputs[i], &sender).reason);
        if (route.agent == NO_AGENT)
            continue;
        admission_sender_withheld(artifact, route.agent, &inputs[i], &sender);
        assert_true(artifact_manifest(artifact, route.agent, &arena)->models.count);
    }
    for (uint32_t i = 0; i < table_row_count(artifact); i++) {
        struct row row = table_row(artifact, i, &arena);
        assert_true(match_tier(&row.match) < TIER_DEFAULT);
    }
}

/* The copy has no spare byte, so that a read past its end is caught. */
static bool accepts_altered(struct str original, size_t offset, uint8_t flipped_bits)
{
    struct error error;
    void *copy = memcpy(xcalloc(original.len, 1), original.ptr, original.len);
    struct str bytes = {copy, original.len};
    ((uint8_t *)copy)[offset] ^= flipped_bits;
    ((struct artifact_header *)copy)->checksum = artifact_compute_checksum(bytes);
    struct artifact *artifact = artifact_open(bytes, &error);
    bool accepted = artifact != NULL;
    if (accepted)
        read_everything(artifact);
    artifact_close(&artifact);
    free(copy);
    return accepted;
}

static void every_altered_byte_is_refused_or_harmless(UNUSED void **state)
{
    static const uint8_t flips[] = {0x01, 0x08, 0x80, 0xff};
    struct error error;
    AUTO(buf_release) struct buf file = {0};
    assert_true(file_read("tests/compiler/sample.bin", MIB, &file, &error));
    assert_true(accepts_altered(buf_str(&file), 0, 0));
    size_t refused = 0;
    for (size_t offset = 0; offset < file.len; offset++) {
        for (size_t i = 0; i < COUNT_OF(flips); i++)
            refused += !accepts_altered(buf_str(&file), offset, flips[i]);
    }
    assert_in_range(refused, file.len, file.len * COUNT_OF(flips) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_altered_byte_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
