/* The rows that a search finds: notes, and passages of files. */
#ifndef OCL_MEMORY_ENTRIES_H
#define OCL_MEMORY_ENTRIES_H

#include "engine/memory/collection.h"
#include "engine/memory/note.h"
#include "engine/memory/order.h"

/* An original is on this collection alone, and a copy is of one that a cluster holds. */
#define NOTE_ORIGINAL "original"
#define NOTE_COPY "copy"

/* Takes the hit's path, scope, text and lines. */
void entries_add_passage(struct collection *collection, const struct memory_hit *passage);
/* Adds, replaces or removes the note of that path. */
void entries_put_note(struct collection *collection, const struct note *note, const char *standing);
void entries_remove(struct collection *collection, struct str path);

/* Appends the entry to hits and returns it, or NULL if it is gone. */
struct memory_hit *entries_read(struct collection *collection, int64_t id, struct memory_hits *hits,
                                struct arena *arena);

#endif
