/* HTML as gumbo's tree. On some pages gumbo takes quadratic time or fails an assertion, so it runs
 * only inside a filter (engine/sandbox/filter.h). */
#ifndef OCL_TOOLS_WEB_HTML_TREE_H
#define OCL_TOOLS_WEB_HTML_TREE_H

#include "stdlib/base/arena.h"
#include "stdlib/base/error.h"

#include <gumbo.h>

/* The root element, kept in the arena. NULL if the page takes too much memory. */
const GumboNode *html_parse(struct arena *arena, struct str utf8, struct error *error);

/* GUMBO_TAG_LAST unless the node is an element. */
GumboTag html_tag(const GumboNode *node);

/* NULL if the node has no such attribute. */
const char *html_attribute(const GumboNode *node, const char *name);

/* Both may give NULL. */
const GumboNode *html_first_child(const GumboNode *node);
const GumboNode *html_next_sibling(const GumboNode *node);

/* The node after this one in document order, or NULL at the end of root. */
const GumboNode *html_next(const GumboNode *node, const GumboNode *root);

/* The first such element inside root, or NULL. */
const GumboNode *html_find(const GumboNode *root, GumboTag tag);

#endif
