/* The config's own files, which the engine hides from agents. */
#include "compiler/lower/lower.h"
#include "stdlib/base/file.h"

#include <limits.h>
#include <stdlib.h>

static void list_included_files(struct lowering *lowering, struct strs *files)
{
    const struct config *config = lowering->config;
    for (uint32_t i = 1; i < config->sources.files.count; i++) {
        struct str path = config->sources.files.items[i]->path;
        if (path_within(path, config->folder))
            path = str_skip(path, config->folder.len + !str_is(config->folder, "/"));
        strs_push(lowering->arena, files,
                  arena_printf(lowering->arena, "%s%s", path.ptr[0] == '/' ? "" : "./", path.ptr));
    }
}

/* Where a manifest's path leads on this host, or empty if only the engine can tell. */
static struct str locate(struct str path, struct str config_folder, struct arena *arena)
{
    struct str root = config_folder;
    if (str_starts_with(path, STR("/")))
        return path;
    if (str_consume(&path, STR("~/")))
        root = str_from(getenv("HOME"));
    else if (!str_consume(&path, STR("./")) && !str_starts_with(path, STR("../")))
        return STR("");
    for (; str_consume(&path, STR("../")) || str_consume(&path, STR(".."));)
        root = path_folder(root);
    return path.len ? arena_printf(arena, "%.*s/%.*s", STR_ARG(root), STR_ARG(path)) : root;
}

static bool engine_guesses(struct str name)
{
    return str_consume(&name, STR("./")) && !str_contains(name, STR("/")) &&
           (str_is(name, "openclaw.json") || str_ends_with(name, STR(".json5")));
}

/* Only then may the config's name change the artifact. */
static void list_if_exposed(struct lowering *lowering, struct str config, struct str shown,
                            struct strs *files)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str folder = locate(shown, path_folder(config), &arena);
    if (!folder.len || !path_within(config, folder))
        return;
    struct str below = str_skip(config, folder.len);
    str_consume(&below, STR("/"));
    struct str name = below.len ? lower_path_join(lowering, shown, below) : shown;
    if (!engine_guesses(name) && !strs_contain(files, name))
        strs_push(lowering->arena, files, name);
}

void lower_config_files(struct lowering *lowering)
{
    struct strs *files = &lowering->program->settings.config_files;
    list_included_files(lowering, files);
    char config[PATH_MAX];
    if (!realpath(lowering->config->sources.files.items[0]->path.ptr, config))
        return;
    VEC_EACH (agent, &lowering->program->agents) {
        const struct manifest *manifest = &(*agent)->manifest;
        list_if_exposed(lowering, str_from(config), manifest->workspace, files);
        VEC_EACH (mount, &manifest->sandbox.mounts)
            list_if_exposed(lowering, str_from(config), mount->source, files);
    }
}
