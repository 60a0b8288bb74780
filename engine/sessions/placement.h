/* Where an agent's history is. The engine notes it in its state folder, so that a config which
 * names another place is refused, and does not silently start the agent afresh. */
#ifndef OCL_SESSIONS_PLACEMENT_H
#define OCL_SESSIONS_PLACEMENT_H

#include "engine/sessions/backend.h"
#include "stdlib/artifact/manifest.h"

struct placement {
    struct str root; /* the engine's state folder; both are canonical */
    struct str agent;
    enum store_kind kind;
    struct str folder;
    struct str redis_url;      /* one that was read back has no password */
    struct str cluster_prefix; /* set if that is the Redis of a cluster */
    struct str files;          /* has the guests' folders: the folder, or one in the storage */
    struct str storage;        /* cluster.shared_storage, or empty */
};

extern const struct record placement_record;

/* Where an agent with no settings keeps it. */
struct placement placement_default(struct str root, struct str agent, struct arena *arena);

/* Sets *actual to where the history is. That is wanted itself, unless *stranded. */
MUST_USE bool placement_find(const struct placement *wanted, struct arena *arena,
                             struct placement *actual, bool *stranded, struct error *error);
/* Fails if the history is stranded, and says what to do. */
MUST_USE bool placement_check(const struct placement *wanted, struct error *error);
MUST_USE bool placement_note(const struct placement *placement, struct error *error);

/* Whether both keep their sessions in the same store. */
bool placement_same_store(const struct placement *a, const struct placement *b);
/* For people; it holds no password. */
struct str placement_describe(const struct placement *placement, struct arena *arena);
/* False if its store has certainly never been used. */
bool placement_is_used(const struct placement *placement);

/* NULL on failure. */
struct backend *placement_open(const struct placement *placement, struct event_base *loop,
                               int64_t patience_ms, struct error *error);

/* A command holds this lock while it changes an agent's history, and the gateway starts no worker
 * meanwhile. The first waits for it, and returns a descriptor to close, or -1. */
int placement_lock(const struct placement *placement, struct error *error);
bool placement_is_locked(const struct placement *placement);

#endif
