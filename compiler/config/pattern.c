#include "compiler/config/pattern.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/macros.h"

#include <assert.h>
#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

static struct pattern *compile(const char *source)
{
    int failure = 0;
    size_t offset = 0;
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALT_BSUX;
    struct pattern *pattern = NEW(struct pattern);
    pattern->code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, options, &failure, &offset, NULL);
    assert(pattern->code);
    pattern->match = allocated(pcre2_match_data_create(1, NULL));
    return pattern;
}

bool pattern_matches(struct patterns *patterns, const char *pattern, struct str text)
{
    struct pattern *compiled = map_get(&patterns->compiled, str_from(pattern));
    if (!compiled) {
        compiled = compile(pattern);
        map_put(&patterns->compiled, str_from(pattern), compiled);
    }
    return pcre2_match(compiled->code, (PCRE2_SPTR)str_ptr(text), text.len, 0, 0, compiled->match,
                       NULL) >= 0;
}

/* The mistakes on which the two dialects agree. */
static const struct {
    int code;
    const char *fault;
} faults[] = {
    {PCRE2_ERROR_END_BACKSLASH, "it ends in a backslash"},
    {PCRE2_ERROR_MISSING_CLOSING_PARENTHESIS, "a '(' is never closed"},
    {PCRE2_ERROR_UNMATCHED_CLOSING_PARENTHESIS, "a ')' closes nothing"},
    {PCRE2_ERROR_MISSING_SQUARE_BRACKET, "a '[' is never closed"},
    {PCRE2_ERROR_QUANTIFIER_INVALID, "a '*', '+', '?' or '{' has nothing to repeat"},
    {PCRE2_ERROR_QUANTIFIER_OUT_OF_ORDER, "the numbers in '{}' are out of order"},
    {PCRE2_ERROR_CLASS_RANGE_ORDER, "a range in '[]' is out of order"},
};

const char *pattern_fault(struct str pattern)
{
    if (str_starts_with(pattern, STR("(?i)")))
        return "JavaScript has no '(?i)', and letter case is ignored anyway";
    int failure = 0;
    size_t offset = 0;
    uint32_t options = PCRE2_UTF | PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS;
    pcre2_code_free(
        pcre2_compile((PCRE2_SPTR)str_ptr(pattern), pattern.len, options, &failure, &offset, NULL));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (faults[i].code == failure)
            return faults[i].fault;
    }
    return NULL;
}

void patterns_release(struct patterns *patterns)
{
    size_t cursor = 0;
    for (struct pattern *pattern; (pattern = map_next(&patterns->compiled, &cursor));) {
        pcre2_match_data_free(pattern->match);
        pcre2_code_free(pattern->code);
        free(pattern);
    }
    map_release(&patterns->compiled);
}
