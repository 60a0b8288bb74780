/* Getting, storing, correcting and deleting a note, for a caller who may. */
#ifndef OCL_MEMORY_NOTES_H
#define OCL_MEMORY_NOTES_H

#include "engine/memory/entries.h"

struct note_task {
    struct collection *collection;
    const struct memory_caller *caller;
    const struct memory_order *order;
    const char *prefix; /* of a new note's path */
    struct memory_hits *hits;
    struct arena *arena;
    /* For the model to read. It is the same for a note that does not exist as for one that the
     * caller may not see. */
    struct error *error;
};

/* Appends the note to the hits. */
MUST_USE bool notes_get(const struct note_task *task);

/* Checks an order to store or delete, and works out the change, as a note_query takes it. That has
 * no path if nothing is to change. Sets the hits to what the answer will be once it is made. */
MUST_USE bool notes_decide(const struct note_task *task, struct note *change);

/* Decides and makes the change, on a single node. */
MUST_USE bool notes_change(const struct note_task *task);

#endif
