/* Getting, storing, correcting and deleting a note, for a caller who may. */
#ifndef OCL_MEMORY_NOTES_H
#define OCL_MEMORY_NOTES_H

#include "engine/memory/entries.h"

/* Appends the note to hits, unless it was deleted. The error is for the model to read, and is the
 * same for a note that does not exist as for one that the caller may not see. */
MUST_USE bool notes_serve(struct shelf *shelf, const struct memory_caller *caller,
                          const struct memory_order *order, const char *prefix,
                          struct memory_hits *hits, struct arena *arena, struct error *error);

#endif
