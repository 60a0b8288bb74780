/* The artifact's one hash table, used in place. It maps a key within a numbered scope to a number,
 * and serves the decision table, the roster, identity links and every list of senders or rooms. */
#ifndef OCL_ARTIFACT_INDEX_H
#define OCL_ARTIFACT_INDEX_H

#include "stdlib/base/hash.h"

#define INDEX_MISSING UINT32_MAX

enum { INDEX_MAX_STEPS = 16 }; /* slots that one probe may look at */

enum index_scope {
    SCOPE_NONE, /* holds nothing */
    SCOPE_AGENTS,
    SCOPE_CHANNELS, /* to the first of the channel's probes */
    SCOPE_LINKS,
    SCOPE_ACCOUNTS, /* "channel:account", or "channel" for any other account */
    SCOPE_OWNERS,   /* "channel:sender", or ":sender" for every channel */
    SCOPE_FIRST_FREE,
};

struct index_slot {
    uint32_t tag;   /* the high half of the key's hash; 0 in an empty slot */
    uint32_t entry; /* an offset into the entries, aligned to 4 */
};

struct index_entry {
    uint32_t scope;
    uint32_t value;
    uint32_t len; /* of the key, which follows */
};

struct index {
    const struct index_slot *slots;
    uint32_t slot_count; /* a power of two */
    struct str entries;
    uint64_t seed;
};

static inline uint64_t index_hash(uint64_t seed, uint32_t scope, struct str key)
{
    return hash_str(key, seed + scope) | (uint64_t)1 << 63;
}

bool index_verify(const struct index *index);

/* The key's value if it is below limit, else INDEX_MISSING: so a caller that passes the length of
 * an array may use the result as a subscript. */
uint32_t index_find(const struct index *index, uint32_t scope, struct str key, uint32_t limit);

#endif
