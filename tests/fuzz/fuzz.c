#include "tests/fuzz/fuzz.h"

#include "stdlib/base/hash.h"
#include "stdlib/base/unicode.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one((struct str){(const char *)data, size});
    return 0;
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

static const char json_grammar[] =
    "(?(DEFINE)"
    "  (?<gap> [\\x20\\t\\n\\r]*+ )"
    "  (?<number> -?+ (?: 0 | [1-9]\\d*+ ) (?: \\.\\d++ )?+ (?: [eE][-+]?\\d++ )?+ )"
    "  (?<string> \" (?: [^\"\\\\\\x00-\\x1f]++ | \\\\[\"\\\\/bfnrt] | \\\\u[[:xdigit:]]{4} )*+ \" "
    ")"
    "  (?<member> (?&gap) (?&string) (?&gap) : (?&value) )"
    "  (?<object> \\{ (?: (?&member) (?: , (?&member) )*+ | (?&gap) ) \\} )"
    "  (?<array> \\[ (?: (?&value) (?: , (?&value) )*+ | (?&gap) ) \\] )"
    "  (?<value> (?&gap) (?> (?&string) | (?&object) | (?&array) | (?&number) | true | false | "
    "null )"
    "            (?&gap) )"
    ") \\A (?&value) \\z";

void fuzz_require_json(struct str text)
{
    static pcre2_code *grammar;
    static pcre2_match_data *match;
    if (!grammar) {
        grammar = allocated(pcre2_compile((PCRE2_SPTR)json_grammar, PCRE2_ZERO_TERMINATED,
                                          PCRE2_EXTENDED, &(int){0}, &(size_t){0}, NULL));
        match = allocated(pcre2_match_data_create(1, NULL));
    }
    int result = pcre2_match(grammar, (PCRE2_SPTR)str_ptr(text), text.len, 0, 0, match, NULL);
    if (result < 0)
        fprintf(stderr, "%.*s\n", STR_ARG(text));
    REQUIRE(result >= 0 && utf8_valid(text));
}

struct str fuzz_take_piece(struct str *text)
{
    enum { LONGEST_PIECE = 24 };
    struct str piece =
        str_first(*text, 1 + hash_str(str_first(*text, 8), text->len) % LONGEST_PIECE);
    *text = str_skip(*text, piece.len);
    return piece;
}
