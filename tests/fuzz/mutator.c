/* For targets that read JSON or JSON5. Nearly any change of bytes breaks the syntax, and then tests
 * nothing behind the parser, so most changes here replace one string or number with another. */
#include "stdlib/base/buf.h"
#include "stdlib/base/hash.h"

#include <ctype.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
/* Weak, since replay.c has none, and mutates nothing. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum { STRING_GROWTH = 600 }; /* past the limit on a field of a route */

static const char *const odd_values[] = {
    "null",       "true",
    "false",      "[]",
    "{}",         "0",
    "1",          "-1",
    "0.5",        "1e300",
    "4294967296", "9223372036854775807",
    "\"\"",       "\" \"",
    "\"*\"",      "\"\\u0000\"",
    "\"İ\"",      "\"${A}\"",
    "\"/\"",      "\"..\"",
    "\"0ms\"",    "\"99999999999999999999d\"",
};

static size_t choose(uint64_t *state, size_t count)
{
    *state = hash_str(STR(""), *state);
    return *state % count;
}

/* The string or run of digits that the text starts with, or else nothing. */
static struct str scalar_at(struct str text)
{
    size_t len = 0;
    if (*text.ptr == '"') {
        for (len = 1; len < text.len && text.ptr[len] != '"' && text.ptr[len] != '\n'; len++)
            len += text.ptr[len] == '\\';
        return str_first(text, len + 1);
    }
    while (len < text.len && isdigit((unsigned char)text.ptr[len]))
        len++;
    return str_first(text, len);
}

static struct str choose_scalar(struct str text, uint64_t *state)
{
    struct str chosen = str_first(text, 0);
    for (size_t seen = 0; text.len;) {
        struct str scalar = scalar_at(text);
        text = str_skip(text, size_max(scalar.len, 1));
        if (scalar.len && choose(state, ++seen) == 0)
            chosen = scalar;
    }
    return chosen;
}

static void add_mutated_string(struct buf *out, struct str string)
{
    struct str inside = str_first(str_skip(string, 1), string.len - size_min(string.len, 2));
    buf_add_char(out, '"');
    char *room = memcpy(buf_reserve(out, inside.len + STRING_GROWTH), inside.ptr, inside.len);
    size_t len = LLVMFuzzerMutate((uint8_t *)room, inside.len, inside.len + STRING_GROWTH);
    for (size_t i = 0; i < len; i++) {
        if (room[i] == '"' || !isprint((unsigned char)room[i]))
            room[i] = (char)('a' + (unsigned char)room[i] % ('z' - 'a'));
    }
    buf_advance(out, len);
    buf_add_char(out, '"');
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    enum { ANY_BYTES, ODD_VALUE, OTHER_VALUE, MUTATED_STRING, WAY_COUNT };
    uint64_t state = seed;
    struct str text = {(const char *)data, size};
    struct str old = choose_scalar(text, &state);
    size_t way = choose(&state, WAY_COUNT);
    if (way == ANY_BYTES || !old.len)
        return LLVMFuzzerMutate(data, size, max_size);

    AUTO(buf_release) struct buf out = {0};
    buf_add(&out, str_first(text, (size_t)(old.ptr - text.ptr)));
    struct str rest = str_skip(text, out.len + old.len);
    if (way == ODD_VALUE)
        buf_add(&out, str_from(odd_values[choose(&state, COUNT_OF(odd_values))]));
    else if (way == OTHER_VALUE)
        buf_add(&out, choose_scalar(text, &state));
    else
        add_mutated_string(&out, old);
    buf_add(&out, rest);
    struct str result = str_first(buf_str(&out), max_size);
    memcpy(data, result.ptr, result.len);
    return result.len;
}
