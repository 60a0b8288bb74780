/* The rows that a search finds: notes, and passages of files. */
#ifndef OCL_MEMORY_ENTRIES_H
#define OCL_MEMORY_ENTRIES_H

#include "engine/memory/order.h"
#include "engine/memory/shelf.h"

/* Takes the hit's path, scope, text and lines. A passage of a file has no writer. Returns its id.
 */
int64_t entries_add(struct shelf *shelf, const struct memory_hit *entry,
                    const struct memory_caller *writer);
void entries_remove(struct shelf *shelf, struct str path);

/* Appends the entry to hits and returns it, or NULL if it is gone. */
struct memory_hit *entries_read(struct shelf *shelf, int64_t id, struct memory_hits *hits,
                                struct arena *arena);

#endif
