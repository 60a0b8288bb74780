/* Cuts a Markdown or plain text into passages that are each about one thing. */
#ifndef OCL_MEMORY_PASSAGES_H
#define OCL_MEMORY_PASSAGES_H

#include "engine/memory/order.h"

/* Sets the text and the lines of each. A heading starts a passage, and is repeated at the top of
 * the further passages of its section. Lines end in a line feed, whatever the text had. */
struct memory_hits passages_cut(struct arena *arena, struct str text);

#endif
