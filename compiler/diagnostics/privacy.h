/* Decides what of a config may be shown. A value is hidden unless the schema has a place for it
 * that is not a secret one, so a secret under a misspelt key, or beside a syntax error, stays
 * hidden. */
#ifndef OCL_DIAGNOSTICS_PRIVACY_H
#define OCL_DIAGNOSTICS_PRIVACY_H

#include "compiler/diagnostics/diag.h"

/* Whether a string or a number may be quoted as it is written. */
bool privacy_allows(const struct ast *node);

/* Whether text looks like a key, or like a URL with one, wherever it stands. */
bool privacy_suspects(struct str text);

/* The narrower question, for a patch, which must show what it can: whether a string is a secret, or
 * may well be one. */
bool privacy_is_secret(const struct ast *node);

/* Which bytes of the lines that a report shows are hidden: the comments, and every value that may
 * not be quoted. Set diags and leave the rest zero. */
struct excerpts {
    struct diags *diags;
    struct arena arena;
    struct spans wanted;
    bool **hidden; /* by file, then by offset; worked out on first use */
};

/* Asks for the line on which a span begins. All such calls come before the first of the next. */
void excerpts_want(struct excerpts *excerpts, struct span span);

/* One flag for each byte of the file, of which only those of the wanted lines mean anything. */
const bool *excerpts_hidden(struct excerpts *excerpts, uint32_t file);
void excerpts_release(struct excerpts *excerpts);

#endif
