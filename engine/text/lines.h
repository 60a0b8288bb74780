/* Text as editors save it. A model sees and writes plain line feeds and no byte order mark; a file
 * that is changed keeps the ones that it has. */
#ifndef OCL_TEXT_LINES_H
#define OCL_TEXT_LINES_H

#include "stdlib/base/buf.h"
#include "stdlib/base/error.h"

#define TEXT_BOM STR("\xef\xbb\xbf")

/* Removes the first line from *text, and returns it with its ending. */
struct str text_take_line(struct str *text);
struct str text_without_ending(struct str line);

/* That of the first line, or a line feed if it has none. */
struct str text_ending(struct str text);

/* Appends text with each of its line endings replaced by this one. */
void text_add(struct buf *out, struct str text, struct str ending);

/* Judges by the start of a file whether it is text. */
MUST_USE bool text_check(struct str start, struct error *error);

enum text_match { TEXT_MISSING, TEXT_UNIQUE, TEXT_AMBIGUOUS };

/* Sets *offset to the first place where part, which is not empty, occurs. */
enum text_match text_find(struct str text, struct str part, size_t *offset);

#endif
