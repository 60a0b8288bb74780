/* A guard for rendering a model's Markdown. */
#ifndef OCL_TEXT_MARKDOWN_H
#define OCL_TEXT_MARKDOWN_H

#include "stdlib/base/str.h"

/* Whether rendering it with these md4c flags costs no more than a small multiple of its size. Many
 * references to one long link, or the empty cells of a wide table, can cost its square. */
bool markdown_is_proportionate(struct str markdown, unsigned flags);

#endif
