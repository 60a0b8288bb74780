#include "engine/os/argv.h"

char **argv_make(struct arena *arena, const struct strs *texts)
{
    char **vector = ARENA_ARRAY(arena, char *, texts->count + 1);
    for (size_t i = 0; i < texts->count; i++)
        vector[i] = (char *)texts->items[i].ptr;
    return vector;
}
