#include "compiler/diff/lists.h"

#include "stdlib/artifact/layout.h"

#include <stdlib.h>

static int compare_keys(const void *left, const void *right)
{
    return str_compare(*(const struct str *)left, *(const struct str *)right);
}

void lists_read(struct lists *lists, const struct artifact *artifact, struct arena *arena)
{
    /* The scopes of the table's cells come last. No list has a number beyond the artifact's size.
     */
    uint32_t limit = artifact->probes.count ? artifact->probes.items[0].scope : UINT32_MAX;
    limit = (uint32_t)size_min(limit, artifact->header->size);
    const struct index *index = &artifact->index;
    for (uint32_t i = 0; i < index->slot_count; i++) {
        if (!index->slots[i].tag)
            continue;
        const struct index_entry *entry =
            (const void *)(index->entries.ptr + index->slots[i].entry);
        if (entry->scope >= limit)
            continue;
        while (lists->scopes.count <= entry->scope)
            *VEC_PUSH(arena, &lists->scopes) = (struct strs){0};
        strs_push(arena, &lists->scopes.items[entry->scope],
                  (struct str){(const char *)&entry[1], entry->len});
    }
    VEC_EACH (keys, &lists->scopes) {
        if (keys->count)
            qsort(keys->items, keys->count, sizeof *keys->items, compare_keys);
    }
}

const struct strs *lists_keys(const struct lists *lists, uint32_t scope)
{
    static const struct strs none;
    return scope < lists->scopes.count ? &lists->scopes.items[scope] : &none;
}
