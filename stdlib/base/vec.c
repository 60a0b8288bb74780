#include "stdlib/base/vec.h"

#include "stdlib/base/buf.h"

void *vec_move(struct arena *arena, const void *items, uint32_t count, size_t wanted,
               uint32_t *capacity, size_t item_size)
{
    if (wanted > UINT32_MAX)
        out_of_memory();
    *capacity = (uint32_t)wanted;
    void *moved = arena_reserve(arena, wanted, item_size);
    return count ? memcpy(moved, items, count * item_size) : moved;
}

void strs_push(struct arena *arena, struct strs *list, struct str text)
{
    *VEC_PUSH(arena, list) = text;
}

bool strs_contain(const struct strs *list, struct str text)
{
    VEC_EACH (item, list) {
        if (str_eq(*item, text))
            return true;
    }
    return false;
}

struct str strs_join(struct arena *arena, const struct strs *list, struct str separator)
{
    AUTO(buf_release) struct buf joined = {0};
    VEC_EACH (item, list) {
        if (item != list->items)
            buf_add(&joined, separator);
        buf_add(&joined, *item);
    }
    return arena_copy(arena, buf_str(&joined));
}
