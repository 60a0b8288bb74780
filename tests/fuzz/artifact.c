/* Whatever the verifier accepts, its readers survive. The header's checks of accidental damage are
 * satisfied first, since a fuzzer cannot guess a checksum. */
#include "tests/fuzz/fuzz.h"

#include "stdlib/artifact/layout.h"
#include "tests/fuzz/readers.h"

static struct str seal(struct str input, struct arena *arena)
{
    struct artifact_header *header = arena_alloc(arena, input.len, 1);
    struct str bytes = {memcpy(header, input.ptr, input.len), input.len};
    if (input.len >= sizeof *header) {
        header->size = (uint32_t)input.len;
        header->fingerprint = artifact_fingerprint();
        header->checksum = artifact_compute_checksum(bytes);
    }
    return bytes;
}

void fuzz_one(struct str input)
{
    struct error error;
    AUTO(arena_release) struct arena arena = {0};
    AUTO(artifact_close) struct artifact *artifact = artifact_open(seal(input, &arena), &error);
    if (artifact)
        readers_use(artifact);
}
