/* What a tool asks of a memory, and what it gets back. The same records serve the agent's own
 * memory, in its worker, and the shared one, in the gateway. */
#ifndef OCL_MEMORY_ORDER_H
#define OCL_MEMORY_ORDER_H

#include "stdlib/base/record.h"

/* A note's path is one of these and a random name. */
#define OWN_NOTE_PREFIX "note:"
#define SHARED_NOTE_PREFIX "shared:"

enum {
    NOTE_MAX_BYTES = 8000, /* within what any embedding model takes */
    QUERY_MAX_BYTES = 2000,
    SEARCH_DEPTH = 20, /* hits by keyword, and as many by meaning */
    HIT_SCALE = 1000000,
};

enum memory_action { MEMORY_SEARCH, MEMORY_GET, MEMORY_STORE, MEMORY_DELETE };

struct memory_order {
    enum memory_action action;
    struct str text;  /* a query or a note */
    struct str path;  /* what to get or delete, or the note that the text replaces */
    struct str scope; /* where a new note goes */
    struct str model; /* that made the query's vector, as struct embedder names it */
    struct str vector;
    uint32_t first_line; /* of a file to get; both may be 0 */
    uint32_t line_count;
};

/* Who asks. It is worked out by whoever holds the memory, and never travels with an order. */
struct memory_caller {
    struct str agent;
    struct str session;
    bool guest;
    struct strs readable; /* scopes */
    struct strs writable;
};

struct memory_hit {
    struct str path;
    struct str scope;
    struct str text;
    struct str author; /* these three are a note's */
    struct str written;
    bool by_guest;
    uint32_t first_line; /* these two a file's */
    uint32_t last_line;
    uint32_t nearness;     /* (2 + cosine) * HIT_SCALE, or 0 without a vector */
    uint32_t coverage;     /* the share of the query's words that it has, by rarity, in HIT_SCALE */
    uint32_t keyword_rank; /* from 1, or 0 if it was found by meaning alone */
};

struct memory_hits {
    VEC_FIELDS(struct memory_hit);
};

struct memory_answer {
    struct memory_hits hits;
    bool incomplete; /* something has yet to be indexed or embedded */
};

extern const struct record memory_order_record;
extern const struct record memory_caller_record;
extern const struct record memory_answer_record;

#endif
