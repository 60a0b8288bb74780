#include "compiler/diagnostics/suggest.h"

#include "stdlib/base/macros.h"

#include <ctype.h>

enum { LONGEST_NAME = 96 };

struct name {
    char letters[LONGEST_NAME];
    unsigned len;
};

static bool simplify(struct str text, struct name *name)
{
    if (text.len > LONGEST_NAME)
        return false;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] != '_' && text.ptr[i] != '-')
            name->letters[name->len++] = (char)tolower((unsigned char)text.ptr[i]);
    }
    return true;
}

/* Levenshtein's distance, in which swapping two neighbours is one edit. */
static unsigned edit_distance(const struct name *a, const struct name *b)
{
    size_t rows[3][LONGEST_NAME + 1] = {0};
    for (unsigned i = 0; i <= a->len; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (unsigned j = 0; j <= b->len; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            const char *x = &a->letters[i - 1];
            const char *y = &b->letters[j - 1];
            row[j] = size_min(size_min(above[j], row[j - 1]) + 1, above[j - 1] + (*x != *y));
            if (i > 1 && j > 1 && x[0] == y[-1] && x[-1] == y[0])
                row[j] = size_min(row[j], two_above[j - 2] + 1);
        }
    }
    return (unsigned)rows[a->len % 3][b->len];
}

void suggest_consider(struct suggestion *suggestion, struct str name)
{
    struct name typed = {0};
    struct name valid = {0};
    if (!simplify(suggestion->typed, &typed) || !simplify(name, &valid))
        return;
    unsigned longer = (unsigned)size_max(typed.len, valid.len);
    unsigned allowed = (unsigned)size_min(longer / 3, 3);
    if (longer - size_min(typed.len, valid.len) > allowed)
        return;
    unsigned distance = edit_distance(&typed, &valid);
    if (distance <= allowed && (!suggestion->best.len || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}
