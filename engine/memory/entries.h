/* The rows that a search finds: notes, and passages of files. */
#ifndef OCL_MEMORY_ENTRIES_H
#define OCL_MEMORY_ENTRIES_H

#include "engine/memory/note.h"
#include "engine/memory/order.h"
#include "engine/memory/shelf.h"

/* An original is on this shelf alone, and a copy is of one that a cluster holds. */
#define NOTE_ORIGINAL "original"
#define NOTE_COPY "copy"

/* Takes the hit's path, scope, text and lines. */
void entries_add_passage(struct shelf *shelf, const struct memory_hit *passage);
/* Adds, replaces or removes the note of that path. */
void entries_put_note(struct shelf *shelf, const struct note *note, const char *standing);
void entries_remove(struct shelf *shelf, struct str path);

/* Appends the entry to hits and returns it, or NULL if it is gone. */
struct memory_hit *entries_read(struct shelf *shelf, int64_t id, struct memory_hits *hits,
                                struct arena *arena);

#endif
