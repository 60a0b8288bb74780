/* A memory at work: an agent's own, in its worker, or the shared one, in the gateway. All reading
 * and writing is done on a thread of its own, so that the loop never waits for it.
 *
 * A search first looks for changed files, and gives the indexer a few seconds to catch up. After
 * that it answers from what there is, and says that the answer is incomplete. */
#ifndef OCL_MEMORY_MEMORY_H
#define OCL_MEMORY_MEMORY_H

#include "engine/memory/indexer.h"
#include "engine/memory/note.h"

struct memory;
struct memory_call;

struct memory_setup {
    struct event_base *loop;
    struct http_client *http;
    struct str folder;
    const char *note_prefix;
    const struct layout *layout; /* borrowed; NULL if it has no files */
};

/* NULL on failure, with an error for the model to read. */
struct memory *memory_open(const struct memory_setup *setup, struct error *error);
/* Every call must have ended or been cancelled. Accepts NULL. */
void memory_close(struct memory *memory);

/* Stops embedding for each agent until its next call, whose plan may differ. Accepts NULL. */
void memory_pause(struct memory *memory);

/* One of the two is NULL. Both are valid during the call, and the error is for the model to read.
 */
typedef void memory_done(void *context, const struct memory_answer *answer,
                         const struct error *error);

/* Trusts nothing in the order, and borrows only the source: the way to the cluster that holds the
 * notes, or NULL on a single node. Calls done from the loop, and after a change only once it is on
 * disk or in the cluster. */
struct memory_call *memory_serve(struct memory *memory, const struct indexer_plan *plan,
                                 const struct memory_caller *caller,
                                 const struct memory_order *order, struct note_source *source,
                                 memory_done *done, void *context);
/* done will not be called. A change may still be made. Accepts NULL. */
void memory_cancel(struct memory_call *call);

#endif
