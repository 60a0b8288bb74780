#include "engine/tools/tool_name.h"

#include <ctype.h>

struct str tool_name_plain(struct arena *arena, struct str name)
{
    name = str_first(name, TOOL_NAME_MAX);
    char *plain = arena_alloc(arena, name.len + 1, 1);
    memset(plain, '-', name.len);
    for (size_t i = 0; i < name.len; i++) {
        if (isalnum((unsigned char)name.ptr[i]) || name.ptr[i] == '_')
            plain[i] = name.ptr[i];
    }
    return (struct str){plain, name.len};
}

struct str tool_name_portable(struct arena *arena, struct str name)
{
    bool starts_well = name.len && (isalpha((unsigned char)name.ptr[0]) || name.ptr[0] == '_');
    return tool_name_plain(arena, starts_well ? name : ARENA_CONCAT(arena, STR("_"), name));
}
