#include "compiler/emit/index_builder.h"

#include "stdlib/base/arena.h"

struct table {
    struct index_slot *slots;
    uint8_t *steps; /* how far each slot's key is from its first choice */
    uint32_t size;
};

static size_t entry_size(size_t key_len)
{
    return sizeof(struct index_entry) + (key_len + 3) / 4 * 4;
}

void index_builder_add(struct index_builder *builder, uint32_t scope, struct str key,
                       uint32_t value)
{
    struct index_entry entry = {scope, value, (uint32_t)key.len};
    size_t size = entry_size(key.len);
    char *room = memset(buf_reserve(&builder->pending, size), 0, size);
    memcpy(room, &entry, sizeof entry);
    memcpy(room + sizeof entry, str_ptr(key), key.len);
    buf_advance(&builder->pending, size);
    builder->count++;
}

/* Robin Hood insertion: a key that has come further takes the slot, which keeps every run short. */
static bool place(struct table *table, uint64_t hash, struct index_slot slot)
{
    for (unsigned steps = 0; steps < INDEX_MAX_STEPS; steps++) {
        size_t at = hash++ & (table->size - 1);
        struct index_slot resident = table->slots[at];
        uint8_t resident_steps = table->steps[at];
        if (resident.tag && resident_steps >= steps)
            continue;
        table->slots[at] = slot;
        table->steps[at] = (uint8_t)steps;
        if (!resident.tag)
            return true;
        slot = resident;
        steps = resident_steps;
    }
    return false;
}

static bool try_seed(const struct index_builder *builder, uint64_t seed, struct table *table,
                     struct buf *entries)
{
    for (struct str rest = buf_str(&builder->pending); rest.len;) {
        const struct index_entry *entry = (const void *)rest.ptr;
        struct str key = {(const char *)&entry[1], entry->len};
        struct str whole = str_first(rest, entry_size(key.len));
        rest = str_skip(rest, whole.len);

        struct index so_far = {table->slots, table->size, buf_str(entries), seed};
        if (index_find(&so_far, entry->scope, key, INDEX_MISSING) != INDEX_MISSING)
            continue;
        uint64_t hash = index_hash(seed, entry->scope, key);
        if (!place(table, hash,
                   (struct index_slot){(uint32_t)(hash >> 32), (uint32_t)entries->len}))
            return false;
        buf_add(entries, whole);
    }
    return true;
}

uint64_t index_builder_finish(const struct index_builder *builder, struct buf *slots,
                              struct buf *entries)
{
    uint32_t size = 8;
    while (size < 2 * builder->count)
        size *= 2;
    /* The later seeds follow from the keys, so that no set of keys can be made to fail them all. */
    for (uint64_t seed = 0;; seed = hash_str(buf_str(&builder->pending), seed)) {
        AUTO(arena_release) struct arena scratch = {0};
        struct table table = {ARENA_ARRAY(&scratch, struct index_slot, size),
                              ARENA_ARRAY(&scratch, uint8_t, size), size};
        buf_truncate(entries, 0);
        if (try_seed(builder, seed, &table, entries)) {
            buf_add(slots, (struct str){(const char *)table.slots, size * sizeof *table.slots});
            return seed;
        }
    }
}

void index_builder_release(struct index_builder *builder)
{
    buf_release(&builder->pending);
}
