/* Pages in the character set that they declare. */
#ifndef OCL_TOOLS_WEB_CHARSET_H
#define OCL_TOOLS_WEB_CHARSET_H

#include "stdlib/base/buf.h"
#include "stdlib/base/error.h"

/* The name after "charset=" in a Content-Type, or empty. */
struct str charset_of_type(struct str content_type);

/* The one that a meta element near the start of a page declares, or empty. */
struct str charset_of_html(struct str html);

/* Appends bytes as UTF-8, which is also what an empty name means. What is invalid becomes U+FFFD.
 */
MUST_USE bool charset_decode(struct str name, struct str bytes, struct buf *out,
                             struct error *error);

#endif
