/* The notes that a cluster keeps in Redis (notes.lua). A memory is named by its agent's id, and the
 * shared one by an empty string. */
#ifndef OCL_GATEWAY_SERVICES_MEMORY_CLUSTER_NOTES_H
#define OCL_GATEWAY_SERVICES_MEMORY_CLUSTER_NOTES_H

#include "engine/gateway/dispatch/job.h"
#include "engine/memory/note.h"
#include "engine/memory/stored.h"
#include "engine/state/cluster/cluster.h"

/* In the arena. A change is made only while the job has its ticket; job is NULL if none is made. */
struct note_source *cluster_notes_source(struct cluster *cluster, struct str memory,
                                         const struct job *job, struct arena *arena);

/* The rest are for commands, and run the loop until they are done. */

/* Copies the notes that a single node wrote in a memory folder, which becomes an index of the
 * cluster's. Adds to *copied how many the cluster did not have. It can be run again. */
MUST_USE bool cluster_notes_import(struct cluster *cluster, struct str memory, struct str folder,
                                   size_t *copied, struct error *error);

/* The reverse, for a backup: the folder gets the cluster's notes as its own, in place of any
 * copies. It is made only if there is a note. */
MUST_USE bool cluster_notes_export(struct cluster *cluster, struct str memory, struct str folder,
                                   struct error *error);

/* As memory_forget(), but in Redis. */
MUST_USE bool cluster_notes_forget(struct cluster *cluster, struct str memory,
                                   memory_chooser *chooses, void *context, size_t *erased,
                                   struct error *error);

/* Has each node rid its indexes of all that Redis no longer has, now or when it next joins. */
MUST_USE bool cluster_notes_purge(struct cluster *cluster, struct error *error);

#endif
