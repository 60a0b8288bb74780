/* UTF-8 text, trimmed and lower-cased the way JavaScript does it, since OpenClaw's ids are. */
#ifndef OCL_BASE_UNICODE_H
#define OCL_BASE_UNICODE_H

#include "stdlib/base/arena.h"
#include "stdlib/base/buf.h"

enum { UNICODE_REPLACEMENT = 0xfffd, UTF8_INVALID = -1 };

/* Removes and returns the first code point of a text that is not empty. A byte that starts no valid
 * sequence is removed alone and gives UTF8_INVALID. */
int32_t utf8_next(struct str *text);
void utf8_add(struct buf *out, int32_t code_point);

bool utf8_valid(struct str text);

/* The longest prefix within the limit that splits no character. */
struct str utf8_first_bytes(struct str text, size_t limit);
struct str utf8_first_chars(struct str text, size_t limit);

/* Appends text for a terminal or a log: control characters, line breaks, direction overrides and
 * invalid bytes become visible escapes. */
void utf8_add_printable(struct buf *out, struct str text);

bool unicode_is_space(int32_t code_point);
bool unicode_is_alphanumeric(int32_t code_point);
bool unicode_is_lower(int32_t code_point);
bool unicode_is_quotation_mark(int32_t code_point);
struct str unicode_trim(struct str text);

/* The lower case of a text is at most this many times as long. */
enum { UNICODE_LOWER_GROWTH = 2 };

/* Writes the lower case of text to out, which has room for UNICODE_LOWER_GROWTH * text.len bytes,
 * and returns what it wrote. */
struct str unicode_lower(struct str text, char *out);

/* Trimmed, lower-cased and NUL-terminated. */
struct str unicode_fold(struct arena *arena, struct str text);

#endif
