/* Keeps a memory ready for one agent's searches. It goes round until nothing is left:
 *
 *     on the thread: store the vectors that came, index some files, pick texts that lack a vector
 *     on the loop:   send those texts to the provider
 *
 * What is left to do is in the database, so a crash or a failing provider only puts it off. */
#ifndef OCL_MEMORY_INDEXER_H
#define OCL_MEMORY_INDEXER_H

#include "engine/memory/documents.h"
#include "engine/memory/embedder.h"
#include "engine/os/background.h"

/* What the indexers of a memory have in common. Only the thread uses the collection and the
 * documents.
 */
struct workshop {
    struct event_base *loop;
    struct http_client *http;
    struct background *background;
    struct collection collection;
    struct documents documents;
    /* Called when an indexer has stopped being busy. */
    void (*on_rest)(struct workshop *workshop);
};

struct indexer_plan {
    struct str agent;
    struct strs scopes; /* that its provider may be shown; none stands for all */
    struct embedder embedder;
    uint32_t timeout_ms;
    uint32_t backoff_ms;
};

extern const struct record indexer_plan_record;

struct indexer;

struct indexer *indexer_new(struct workshop *workshop);
/* Once it is paused, and the thread has ended. */
void indexer_free(struct indexer *indexer);

/* Has it look for work, by this plan from now on. */
void indexer_wake(struct indexer *indexer, const struct indexer_plan *plan);
/* It starts nothing more until it is woken. */
void indexer_pause(struct indexer *indexer);

/* Since when it has been at work, by the steady clock; 0 if it is idle or waits to try again. */
int64_t indexer_busy_since(const struct indexer *indexer);
/* Whether it knows of work that is not done. */
bool indexer_behind(const struct indexer *indexer);

#endif
