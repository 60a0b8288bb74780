#include "engine/state/cluster/script.h"

#define SCRIPT(name, file) EMBED(name##_lua, file);
#include "engine/state/cluster/scripts.def"
#undef SCRIPT

static const char *const parts[] = {
#define SCRIPT(name, file) name##_lua,
#include "engine/state/cluster/scripts.def"
#undef SCRIPT
};

void script_put(struct buf *script)
{
    buf_add(script, STR("local ops, lib = {}, {}\n"));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buf_printf(script, "do\n%s\nend\n", parts[i]);
    buf_add(script, STR("return lib.run()\n"));
}
