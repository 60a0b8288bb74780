/* Building URLs, with libcurl's parser. */
#ifndef OCL_NET_URL_H
#define OCL_NET_URL_H

#include "stdlib/base/arena.h"
#include "stdlib/base/buf.h"

/* Appends text with everything but letters, digits and "-._~" percent-encoded. */
void url_add_escaped(struct buf *url, struct str text);

/* Appends name=value to the query. An empty value is left out. */
void url_add_parameter(struct buf *url, const char *name, struct str value);

/* Where a link leads from base, which is empty if the link must be absolute. The result is empty
 * unless it is an http or https URL. */
struct str url_resolve(struct arena *arena, struct str base, struct str link);

/* The same URL with its host name in Punycode. Empty if it does not parse. */
struct str url_with_ascii_host(struct arena *arena, struct str url);

/* The host, in lower case and without brackets or a final dot, and the port, as libcurl will read
 * them. False if the URL does not parse. */
MUST_USE bool url_authority(struct arena *arena, struct str url, struct str *host,
                            struct str *port);

#endif
