/* The text of the files being compiled, and places in it. */
#ifndef OCL_GRAMMAR_SOURCE_H
#define OCL_GRAMMAR_SOURCE_H

#include "stdlib/base/buf.h"
#include "stdlib/base/vec.h"

/* Byte offsets. Files are numbered from 1; the zero value is no place at all. */
struct span {
    uint32_t file;
    uint32_t begin;
    uint32_t end;
};

struct spans {
    VEC_FIELDS(struct span);
};

struct source {
    struct str path; /* as the user or an $include spelt it; NUL-terminated */
    struct buf text; /* the bytes on disk, with any byte order mark */
    uint32_t number;
    struct span included_at;
    struct spans comments;         /* in order, with their markers */
    VEC(uint32_t) line_starts;     /* filled in by the first source_position() */
    VEC(uint32_t) chars_per_block; /* likewise: running counts, for columns in long lines */
};

/* The zero value is empty. */
struct sources {
    struct arena arena;
    VEC(struct source *) files;
};

/* Both count from 1. A column counts characters. */
struct position {
    uint32_t line;
    uint32_t column;
};

/* Takes over the text and leaves *text empty. */
struct source *sources_add(struct sources *sources, struct str path, struct buf *text);
void sources_release(struct sources *sources);

/* NULL, empty and {0, 0} for the zero span. */
struct source *source_of(const struct sources *sources, struct span span);
struct str source_text(const struct sources *sources, struct span span);
struct position source_position(struct sources *sources, struct span span);

/* The position of the first comment that starts at or after an offset, or their count. */
uint32_t source_first_comment(const struct source *source, uint32_t offset);

/* The line on which a span begins, without its line end. */
struct span source_line(struct sources *sources, struct span span);

#endif
