#include "stdlib/base/vec.h"

#include "stdlib/base/buf.h"

void *vec_grow(struct arena *arena, void *items, uint32_t count, uint32_t *capacity,
               size_t item_size)
{
    if (count < *capacity) {
        memset((char *)items + count * item_size, 0, item_size);
        return items;
    }
    if (count > UINT32_MAX / 2)
        out_of_memory();
    *capacity = count ? count * 2 : 2;
    void *grown = arena_alloc(arena, *capacity, item_size);
    if (count)
        memcpy(grown, items, count * item_size);
    return grown;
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
