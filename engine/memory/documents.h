/* The workspace's files that belong to memory: MEMORY.md, and the text files in memory/ and
 * knowledge/. A model can write there, so no symbolic link is followed, not even one that stays in
 * the workspace, and what the layout hides is left out. */
#ifndef OCL_MEMORY_DOCUMENTS_H
#define OCL_MEMORY_DOCUMENTS_H

#include "engine/memory/entries.h"
#include "engine/sandbox/layout.h"

/* The scopes of an agent's own memory, besides one for each conversation. */
#define SCOPE_PRIVATE "private"
#define SCOPE_KNOWLEDGE "knowledge"

/* Set up by filling in the layout, which is NULL for a memory that has no files. */
struct documents {
    const struct layout *layout;
    struct arena arena;
    struct strs changed;
};

/* Drops the files that are gone, and lists those that are new or changed. */
void documents_survey(struct documents *documents, struct collection *collection);

/* Indexes listed files for a moment. Returns whether any are left. */
bool documents_index_some(struct documents *documents, struct collection *collection);

/* Appends the lines that the order asks for, as the file is now. The error is for the model. */
MUST_USE bool documents_get(const struct documents *documents, const struct memory_caller *caller,
                            const struct memory_order *order, struct memory_hits *hits,
                            struct arena *arena, struct error *error);

#endif
