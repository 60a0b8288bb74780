#include "engine/core/redact.h"

#include "stdlib/base/buf.h"
#include "stdlib/base/unicode.h"

enum { KEPT_BYTES = 300, TELLING_RUN = 6 };

/* How many bytes at the start of text give away part of a secret. */
static size_t telling_length(struct str text, const struct strs *secrets)
{
    size_t longest = 0;
    VEC_EACH (secret, secrets) {
        size_t run = size_min(secret->len, TELLING_RUN);
        if (text.len >= run && str_contains(*secret, str_first(text, run)))
            longest = size_max(longest, run);
    }
    return longest;
}

struct str redact(struct arena *arena, struct str text, const struct strs *secrets)
{
    AUTO(buf_release) struct buf out = {0};
    size_t kept = utf8_first_bytes(text, KEPT_BYTES).len;
    size_t hidden_until = 0;
    for (size_t i = 0; i < kept; i++) {
        size_t telling = telling_length(str_skip(text, i), secrets);
        if (telling && i >= hidden_until)
            buf_add(&out, STR("[secret]"));
        if (telling)
            hidden_until = size_max(hidden_until, i + telling);
        if (i >= hidden_until)
            buf_add_char(&out, text.ptr[i]);
    }
    return arena_copy(arena, buf_str(&out));
}
