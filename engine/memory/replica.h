/* Keeps a memory's notes in step with its cluster. Each order pays a visit before it is served, and
 * visits take turns:
 *
 *     on the thread: take in the page that came; once nothing is missing, decide on any change
 *     on the loop:   ask the cluster for the next page, along with that change
 *
 * A change that another node's got ahead of is decided again. One page serves all the visits that
 * were waiting when it was asked for. */
#ifndef OCL_MEMORY_REPLICA_H
#define OCL_MEMORY_REPLICA_H

#include "engine/memory/indexer.h"
#include "engine/memory/notes.h"

struct replica {
    struct workshop *workshop;
    TAILQ_HEAD(, replica_visit) visits;
    uint64_t queries;
    uint64_t settled; /* the last query that left nothing missing */
};

struct replica_visit {
    struct note_source *source;
    const struct note_task *task;
    bool changes;
    /* Unless ok, the task's error says why. A change has then been made or not. */
    void (*done)(struct replica_visit *visit, bool ok);

    /* The replica's. */
    struct replica *replica;
    TAILQ_ENTRY(replica_visit) link;
    struct background_task step;
    struct buf page;
    struct note_query query;
    uint64_t stale_up_to; /* queries up to this were too early for it */
    unsigned attempts;
    bool asking;
    bool committed;
    bool failed;
};

/* It must not move afterwards. */
void replica_init(struct replica *replica, struct workshop *workshop);

/* Calls done from the loop, once the collection has all that the cluster had by now, and the
 * cluster has the task's change. */
void replica_visit(struct replica *replica, struct replica_visit *visit);

/* It lets go of the source at once, and calls done now or soon. */
void replica_cancel(struct replica_visit *visit);

#endif
