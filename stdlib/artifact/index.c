#include "stdlib/artifact/index.h"

static const struct index_entry *entry_at(const struct index *index, uint32_t offset)
{
    return (const void *)(index->entries.ptr + offset);
}

bool index_verify(const struct index *index)
{
    if (!index->slot_count || index->slot_count & (index->slot_count - 1))
        return false;
    for (uint32_t i = 0; i < index->slot_count; i++) {
        struct index_slot slot = index->slots[i];
        uint64_t key_start = (uint64_t)slot.entry + sizeof(struct index_entry);
        if (!slot.tag)
            continue;
        if (slot.entry % sizeof(uint32_t) || key_start > index->entries.len ||
            key_start + entry_at(index, slot.entry)->len > index->entries.len)
            return false;
    }
    return true;
}

uint32_t index_find(const struct index *index, uint32_t scope, struct str key, uint32_t limit)
{
    if (scope == SCOPE_NONE)
        return INDEX_MISSING;
    uint64_t hash = index_hash(index->seed, scope, key);
    for (uint32_t step = 0; step < INDEX_MAX_STEPS; step++) {
        struct index_slot slot = index->slots[(hash + step) & (index->slot_count - 1)];
        if (!slot.tag)
            break;
        if (slot.tag != hash >> 32)
            continue;
        const struct index_entry *entry = entry_at(index, slot.entry);
        if (entry->scope == scope && str_eq(key, (struct str){(const char *)&entry[1], entry->len}))
            return entry->value < limit ? entry->value : INDEX_MISSING;
    }
    return INDEX_MISSING;
}
