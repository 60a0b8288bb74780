/* One agent's vectors on a collection. They all come from one model: another model, or another
 * number of dimensions, empties the space, and its entries are embedded again. */
#ifndef OCL_MEMORY_SPACE_H
#define OCL_MEMORY_SPACE_H

#include "engine/memory/collection.h"

struct space {
    int64_t id; /* 0 if the agent has none */
    struct str agent;
    size_t dimensions; /* 0 while it is empty */
    int64_t index_stamp;
};

/* Borrows agent. */
struct space space_find(struct collection *collection, struct str agent);
/* The same, but there is none unless it belongs to this model. */
struct space space_of_model(struct collection *collection, struct str agent, struct str model);

/* The rest write, and take the lock if need be. */

/* Gives the agent's space to this model, and starts space_wanted() from the first entry. */
void space_adopt(struct collection *collection, struct str agent, struct str model);
void space_set_dimensions(struct collection *collection, struct space *space, size_t dimensions);

/* Texts to embed, each once. */
struct wanted {
    struct strs hashes;
    struct strs texts;
    int64_t last_entry;
    bool more; /* entries may follow, even if there is no text here */
};

/* Gives entries in these scopes the vectors that are cached for their texts, and lists up to limit
 * texts that have none. No scopes stands for all. */
struct wanted space_wanted(struct collection *collection, const struct space *space,
                           const struct strs *scopes, size_t limit, struct arena *arena);

/* Caches a text's vector, unless the text has gone meanwhile. */
void space_cache(struct collection *collection, struct space *space, struct str hash,
                 struct str vector);

/* Leaves entries up to this one as they are, until the space is next adopted. */
void space_pass(struct collection *collection, const struct space *space, int64_t entry);

#endif
