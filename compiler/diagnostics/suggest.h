/* Finds the name that a misspelt one most likely stands for.
 *
 *     struct suggestion suggestion = {.typed = key};
 *     suggest_consider(&suggestion, name);            for each valid name
 *     diag_suggest(diags, diag, suggestion.best); */
#ifndef OCL_DIAGNOSTICS_SUGGEST_H
#define OCL_DIAGNOSTICS_SUGGEST_H

#include "stdlib/base/str.h"

struct suggestion {
    struct str typed;
    struct str best;   /* borrowed; empty while nothing is close */
    unsigned distance; /* of best: edits and swaps, not counting letter case, '_' and '-' */
};

/* Of names that are equally close, the first stays. */
void suggest_consider(struct suggestion *suggestion, struct str name);

#endif
