#include "engine/tools/tool_name.h"

#include <ctype.h>

struct str tool_name_portable(struct arena *arena, struct str name)
{
    name = str_first(name, TOOL_NAME_MAX);
    char *portable = arena_alloc(arena, name.len + 1, 1);
    memset(portable, '-', name.len);
    for (size_t i = 0; i < name.len; i++) {
        if (isalnum((unsigned char)name.ptr[i]) || name.ptr[i] == '_')
            portable[i] = name.ptr[i];
    }
    return (struct str){portable, name.len};
}
