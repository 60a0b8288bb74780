/* Appends JSON to a buffer, with no tree in between. Commas follow from the last byte written, so
 * fragments that were encoded earlier can be spliced in. In an array, or at the top, pass a NULL
 * key. Output is always valid UTF-8: an invalid byte becomes U+FFFD. */
#ifndef OCL_BASE_JSON_WRITER_H
#define OCL_BASE_JSON_WRITER_H

#include "stdlib/base/buf.h"
#include "stdlib/base/vec.h"

void json_open_object(struct buf *out, const char *key);
void json_close_object(struct buf *out);
void json_open_array(struct buf *out, const char *key);
void json_close_array(struct buf *out);

/* A key that is not a literal. Write its value next, with a NULL key. */
void json_put_key(struct buf *out, struct str key);

void json_put_str(struct buf *out, const char *key, struct str value);
void json_put_strs(struct buf *out, const char *key, const struct strs *values);
void json_put_int(struct buf *out, const char *key, int64_t value);
void json_put_bool(struct buf *out, const char *key, bool value);
/* One or more values or members that are JSON already. Nothing is written if json is empty. */
void json_put_raw(struct buf *out, const char *key, struct str json);

/* The inside of a string, for one that is written in pieces. */
void json_add_escaped(struct buf *out, struct str text);

/* Appends compact JSON, as written above, with line breaks and two-space indents. */
void json_indent(struct buf *out, struct str json);
/* The same for a part of a document, which starts this many levels deep. */
void json_indent_at(struct buf *out, struct str json, size_t depth);

#endif
