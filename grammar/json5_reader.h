/* The state that the scanner and the parser share, and the actions of their rules. */
#ifndef OCL_GRAMMAR_JSON5_READER_H
#define OCL_GRAMMAR_JSON5_READER_H

#include "grammar/json5.h"

struct json5_key {
    struct str text;
    uint32_t begin;
    bool suspect;
};

struct json5_reader {
    struct source *source;
    struct sources *sources; /* NULL while only scanning, like the pool */
    struct ast_pool *pool;
    void *scanner;
    struct json5_document document;
    uint32_t open_at[JSON5_MAX_DEPTH];          /* the brackets that are not closed yet */
    struct json5_key keys[JSON5_MAX_DEPTH + 1]; /* by depth: the one that awaits its value */
    uint32_t depth;
    uint32_t token_count;
    uint32_t quiet_until;   /* a token count: one mistake gets one message */
    uint32_t suspect_until; /* an offset: the end of the line of the last mistake */
    uint32_t previous_end;  /* of the token before the newest */
    uint32_t newest_end;
    bool stopped;
    struct buf scratch;
};

/* In the scanner. The text is changed while it is open, and restored when it is closed. */
void json5_scanner_open(struct json5_reader *reader);
int json5_scan(struct span *span, void *scanner);
void json5_scanner_close(struct json5_reader *reader);

/* The scanner's tokens, less the comments, with stand-ins for mistyped and missing brackets. */
int json5_next_token(struct json5_reader *reader, struct span *span);

void json5_mistake(struct json5_reader *reader, struct span span, const char *message);
void json5_missing_comma(struct json5_reader *reader, struct span next);

struct ast *json5_string(struct json5_reader *reader, struct span span);
struct ast *json5_number(struct json5_reader *reader, struct span span, unsigned flags);
struct ast *json5_word(struct json5_reader *reader, struct span span);
struct ast *json5_damaged(struct json5_reader *reader, struct span span);
struct json5_key *json5_quoted_key(struct json5_reader *reader, struct span span);
struct json5_key *json5_bare_key(struct json5_reader *reader, struct span span, bool is_plain);
struct ast *json5_member(const struct json5_key *key, struct ast *value);

/* These return the container. A NULL member stands for one that was lost. */
struct ast *json5_add_member(struct json5_reader *reader, struct ast *object, struct ast *member);
struct ast *json5_add_item(struct json5_reader *reader, struct ast *array, struct ast *item);
struct ast *json5_close(struct ast *container, struct span bracket);

#endif
