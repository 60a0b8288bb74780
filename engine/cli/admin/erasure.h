/* The work of `forget`, as its parts share it. */
#ifndef OCL_CLI_ADMIN_ERASURE_H
#define OCL_CLI_ADMIN_ERASURE_H

#include "engine/cli/admin/person.h"
#include "engine/cli/admin/tables.h"
#include "stdlib/base/map.h"

enum erased_kind {
    ERASED_SESSIONS,
    ERASED_NOTES,
    ERASED_FOLDERS,
    ERASED_INBOX,
    ERASED_OUTBOX,
    ERASED_KIND_COUNT,
};

struct erasure {
    struct admin *admin;
    struct person person;
    struct strs sessions; /* theirs, so far */
    struct map marks;     /* of the entries that are theirs */
    size_t counts[ERASED_KIND_COUNT];
    size_t rows[TABLE_COUNT];
    bool waiting; /* a message of theirs is under way */
    bool in_redis;
    struct strs distant; /* agents whose files another node has */
};

/* A row of a table, or an entry of the inbox or the outbox. */
struct trace {
    struct str channel;
    struct str peer; /* someone's id there */
    struct str session;
    struct str marks[2]; /* such as its turn and its chat: what ties it to other entries */
};

/* Each says whether it is the person's, and if so notes what else it leads to. */
bool erasure_claim_session(void *erasure, struct str session);
bool erasure_claim(struct erasure *erasure, const struct trace *trace);

/* What ties a reply to the rows of its chat. */
struct str erasure_chat_mark(struct str channel, struct str chat, struct arena *arena);

/* Finds the person's rows, and perhaps erases them. They lead to replies, so they are found first
 * and erased last. */
MUST_USE bool erasure_in_tables(struct erasure *erasure, struct tables *tables, bool erases);

/* Each finds the person's entries, in the gateway's database or in the cluster, and perhaps erases
 * them. It fails with erasure->waiting set if an engine would store one of them again. */
MUST_USE bool erasure_in_database(struct erasure *erasure, bool erases);
MUST_USE bool erasure_in_cluster(struct erasure *erasure, bool erases);

#define STILL_UNDER_WAY                                                                            \
    "a message from or to this person is still under way; try again when it is done"

#endif
