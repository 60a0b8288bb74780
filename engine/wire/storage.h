/* What is asked of a session store, and what it answers. These are records because a worker's Redis
 * store is served by the gateway. An order names no agent: whoever serves it knows which. */
#ifndef OCL_WIRE_STORAGE_H
#define OCL_WIRE_STORAGE_H

#include "stdlib/base/record.h"

enum store_verb {
    STORE_APPEND, /* lines and blobs to session, which becomes active at active_ms */
    STORE_READ,   /* the newest lines of session that lie before the cursor, or its end for 0 */
    STORE_LIST,   /* up to limit sessions */
    STORE_REMOVE, /* session and its blobs, unless it was active after active_ms */
    STORE_FETCH,  /* the blob of session that has this sha256 */
};

extern const char *const store_verb_names[];

enum {
    STORE_LIST_MAX = 1000,
    STORE_PAGE_BYTES = 65536, /* a read stops once it has so many */
};

/* If it has a key, an append, a read or a fetch succeeds only while that key in Redis holds the
 * ticket. */
struct store_fence {
    struct str key;
    struct str ticket;
};

/* The bytes of a picture or a file. They belong to one session, and last as long as it does. */
struct blob {
    struct str sha256; /* in hex */
    struct str bytes;
};

struct blobs {
    VEC_FIELDS(struct blob);
};

struct store_order {
    enum store_verb verb;
    struct str session;
    bool one_off; /* of all but a read or a fetch */
    struct strs lines;
    struct blobs blobs;
    struct str sha256;
    uint64_t active_ms;
    uint64_t cursor;
    uint32_t limit;
    bool oldest_first;
    bool skip_damaged;        /* a session or a blob that cannot be read is logged, and left out */
    struct store_fence fence; /* the gateway's to set; it does not travel */
};

struct session_entry {
    struct str session;
    uint64_t active_ms;
    bool one_off;
};

struct session_entries {
    VEC_FIELDS(struct session_entry);
};

struct store_answer {
    struct strs lines; /* newest first */
    uint64_t cursor;   /* for the lines before these; 0 if there are none */
    struct str bytes;  /* empty if there is no such blob */
    struct session_entries sessions;
    uint64_t total; /* of the sessions of that kind */
};

struct store_request {
    uint64_t call;
    struct store_order order;
};

struct store_reply {
    uint64_t call;
    struct str failure; /* empty on success */
    struct store_answer answer;
};

extern const struct record store_order_record;
extern const struct record store_answer_record;

#endif
