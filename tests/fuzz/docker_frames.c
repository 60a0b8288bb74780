/* However an exec's frames are cut into pieces, each stream gets the bytes that they hold for it.
 */
#include "tests/fuzz/fuzz.h"

#include "engine/keeper/docker_frames.h"
#include "stdlib/base/buf.h"

#include <endian.h>
#include <unistd.h>

struct streams {
    struct buf of[STDERR_FILENO + 1];
};

static void streams_release(struct streams *streams)
{
    for (size_t i = 0; i < COUNT_OF(streams->of); i++)
        buf_release(&streams->of[i]);
}

static void read_at_once(struct str input, struct streams *streams)
{
    uint32_t header[2];
    while (input.len >= sizeof header) {
        memcpy(header, input.ptr, sizeof header);
        bool is_error = (uint8_t)*input.ptr > STDOUT_FILENO;
        struct str payload = str_first(str_skip(input, sizeof header), be32toh(header[1]));
        buf_add(&streams->of[is_error ? STDERR_FILENO : STDOUT_FILENO], payload);
        input = str_skip(input, sizeof header + payload.len);
    }
}

void fuzz_one(struct str input)
{
    AUTO(streams_release) struct streams sent = {0};
    AUTO(streams_release) struct streams got = {0};
    struct docker_frames frames = {0};
    read_at_once(input, &sent);
    while (input.len) {
        for (struct str piece = fuzz_take_piece(&input); piece.len;) {
            struct docker_output output = docker_frames_take(&frames, &piece);
            buf_add(&got.of[output.stream], output.bytes);
        }
    }
    struct str line;
    struct str rest;
    uint64_t session = 0;
    REQUIRE(frames.knows_session == str_cut(buf_str(&sent.of[STDOUT_FILENO]), '\n', &line, &rest));
    REQUIRE(str_eq(buf_str(&got.of[STDOUT_FILENO]), rest));
    REQUIRE(str_eq(buf_str(&got.of[STDERR_FILENO]), buf_str(&sent.of[STDERR_FILENO])));
    if (frames.session)
        REQUIRE(str_to_uint(line, INT32_MAX, &session) && session == frames.session);
}
