/* Text for XML and HTML. */
#ifndef OCL_COMPILER_MARKUP_H
#define OCL_COMPILER_MARKUP_H

#include "stdlib/base/buf.h"

/* Appends text that is safe between tags and in a quoted attribute. What cannot be seen becomes a
 * visible escape, as on a terminal. */
void markup_add(struct buf *out, struct str text);

/* Appends a template in which each "%" stands for the next of the texts, escaped. */
void markup_fill(struct buf *out, const char *template, const struct str *texts);
#define MARKUP(out, template, ...) markup_fill(out, template, (const struct str[]){__VA_ARGS__})

#endif
