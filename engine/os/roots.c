#include "engine/os/roots.h"

#include "stdlib/artifact/manifest.h"

RECORD(roots, FIELD(roots, home), FIELD(roots, artifact), FIELD(roots, state));

struct str roots_resolve(const struct roots *roots, struct arena *arena, struct str path)
{
    struct str root = roots->artifact;
    if (str_starts_with(path, STR("/")))
        return arena_copy(arena, path);
    if (str_consume(&path, STR("~/")))
        root = roots->home;
    else if (str_consume(&path, STR(PATH_STATE_PREFIX)))
        root = roots->state;
    else
        str_consume(&path, STR("./"));
    return arena_printf(arena, "%.*s%s%.*s", STR_ARG(root), path.len ? "/" : "", STR_ARG(path));
}
