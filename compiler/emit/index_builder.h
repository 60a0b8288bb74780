/* Builds the hash table that stdlib/artifact/index.h reads. The zero value is empty. */
#ifndef OCL_EMIT_INDEX_BUILDER_H
#define OCL_EMIT_INDEX_BUILDER_H

#include "stdlib/artifact/index.h"
#include "stdlib/base/buf.h"

struct index_builder {
    struct buf pending; /* entries, repeated keys included */
    size_t count;
};

/* Copies the key. Of two values for one key, the first stays. */
void index_builder_add(struct index_builder *builder, uint32_t scope, struct str key,
                       uint32_t value);

/* Fills the two empty buffers so that no key lies more than INDEX_MAX_STEPS from its first slot,
 * and returns the seed that this took. The same additions give the same bytes. */
uint64_t index_builder_finish(const struct index_builder *builder, struct buf *slots,
                              struct buf *entries);

void index_builder_release(struct index_builder *builder);

#endif
