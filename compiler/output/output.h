/* Writes the text of reports, which may be much larger than their config. */
#ifndef OCL_OUTPUT_OUTPUT_H
#define OCL_OUTPUT_OUTPUT_H

#include "stdlib/base/buf.h"

/* Prints and drops what has gathered, if that is much. The last byte stays, so that a writer can
 * still tell whether a separator is due. The caller prints the rest at the end. */
void output_spill(struct buf *out);

/* Appends XML or HTML text that is safe between tags and in a quoted attribute. What cannot be
 * seen becomes a visible escape, as on a terminal. */
void markup_add(struct buf *out, struct str text);

/* Appends a template in which each "%" stands for the next of the texts, escaped. */
void markup_fill(struct buf *out, const char *template, const struct str *texts);
#define MARKUP(out, template, ...) markup_fill(out, template, (const struct str[]){__VA_ARGS__})

#endif
