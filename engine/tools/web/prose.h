/* Lays out running text. Spaces, line breaks and opening marks wait until a word follows them, so
 * that what is empty leaves no trace. The zero value, with out set, is ready. */
#ifndef OCL_TOOLS_WEB_PROSE_H
#define OCL_TOOLS_WEB_PROSE_H

#include "stdlib/base/buf.h"

struct prose {
    struct buf *out;
    unsigned quotes;  /* levels of "> " before each line */
    unsigned indents; /* and then of indentation */
    unsigned in_line; /* while above 0, a break is a space */

    struct buf opening;
    unsigned breaks;
    bool space;
};

/* Each run of white space becomes one space. */
void prose_add(struct prose *prose, struct str text);
void prose_add_verbatim(struct prose *prose, struct str text);

/* 1 starts a new line, and 2 a new paragraph. */
void prose_break(struct prose *prose, unsigned lines);

void prose_open(struct prose *prose, struct str mark);
/* Appends closing if there was text since prose_open(), and says whether there was. */
bool prose_close(struct prose *prose, struct str mark, struct str closing);

void prose_release(struct prose *prose);

#endif
