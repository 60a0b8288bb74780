#include "stdlib/base/random.h"

#include "stdlib/base/buf.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void random_bytes(void *out, size_t count)
{
    if (getentropy(out, count) != 0) {
        perror("fatal: getentropy");
        abort();
    }
}

struct str random_hex(struct arena *arena, size_t count)
{
    char bytes[RANDOM_MAX_BYTES];
    random_bytes(bytes, count);
    AUTO(buf_release) struct buf hex = {0};
    buf_add_hex(&hex, (struct str){bytes, count});
    return arena_copy(arena, buf_str(&hex));
}
