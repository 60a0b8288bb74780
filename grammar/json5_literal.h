/* The spelling of JSON5's strings and keys. */
#ifndef OCL_GRAMMAR_JSON5_LITERAL_H
#define OCL_GRAMMAR_JSON5_LITERAL_H

#include "stdlib/base/buf.h"

/* Appends what stands between a string's quotes, with its escapes resolved. Invalid UTF-8 and lone
 * surrogates become U+FFFD. False at an escape that JSON5 lacks. */
MUST_USE bool json5_unescape(struct buf *out, struct str text);

/* Whether a key can stand without quotes. */
bool json5_is_identifier(struct str key);

/* The length of the key, quoted or not, that a member's text starts with. */
size_t json5_key_length(struct str member);

#endif
