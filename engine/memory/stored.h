/* What memory keeps on disk, for the commands that copy or erase it.
 *
 * An agent's own memory is the folder MEMORY_FOLDER in its state folder, and all shared namespaces
 * are the folder SHARED_MEMORY_FOLDER in the engine's. Either exists only once it has been used.
 *
 *     memory.sqlite    everything, in WAL mode: the only file that a backup needs
 *     AGENT.index      that agent's vectors in short form; made again if missing or out of step
 *     AGENT.progress   counts for the status command; holds no text
 *     originals        empty; says that a single node has written notes, which no cluster has */
#ifndef OCL_MEMORY_STORED_H
#define OCL_MEMORY_STORED_H

#include "stdlib/base/error.h"
#include "stdlib/base/vec.h"

#define MEMORY_FOLDER "memory"
#define SHARED_MEMORY_FOLDER "shared-memory"
#define MEMORY_DATABASE "memory.sqlite"

#define NOTES_NOT_IMPORTED                                                                         \
    "it has notes from before the cluster; stop this node and run 'ocl-engine cluster import'"

/* True also if it cannot be told, so that opening it says why. */
bool memory_exists(struct str folder);

/* The mark lets a gateway know without opening the database. Setting it sets errno. */
bool memory_has_originals(struct str folder);
MUST_USE bool memory_mark_originals(struct str folder);
MUST_USE bool memory_unmark_originals(struct str folder, struct error *error);

typedef bool memory_chooser(void *context, struct str session);

/* Offers each session that has notes in such a folder, since a note outlives its session. Erases
 * the notes of those that are chosen, with their words, vectors and cached embeddings, so that no
 * byte of them is left in its files. Adds their number to *erased.
 * A folder that does not exist is left so. The engine may be running. It blocks, for about as long
 * as a copy of the database takes. */
MUST_USE bool memory_forget(struct str folder, memory_chooser *chooses, void *context,
                            size_t *erased, struct error *error);

/* Brings a cluster's index in line with a listing of all its notes, and leaves no byte of any
 * other. The listing is a file of encoded pages (note.h), each written by memory_put_page(). */
MUST_USE bool memory_purge(struct str folder, int listing_fd, struct error *error);
MUST_USE bool memory_put_page(int listing_fd, struct str page, struct error *error);

#endif
