/* Text as the keyword index sees it: without case, accents or punctuation. */
#ifndef OCL_MEMORY_WORDS_H
#define OCL_MEMORY_WORDS_H

#include "stdlib/base/vec.h"

/* The words of a text, with a space after each. In scripts that are written without spaces, each
 * character is a word. */
struct str words_fold(struct arena *arena, struct str text);

/* An FTS5 expression for each word of a query that is worth looking for. Nothing in the query is
 * taken as syntax. */
struct strs words_to_match(struct arena *arena, struct str query);

#endif
