#include "engine/sandbox/layout.h"

#include "engine/sandbox/paths.h"
#include "stdlib/base/file.h"

#include <dirent.h>

static const char *const guard_kind_names[] = {"folder", "file", "reserved", "read-only", NULL};

RECORD(guard, FIELD(guard, path), FIELD_ENUM(guard, kind, guard_kind_names));
RECORD(program, FIELD(program, problem), FIELD(program, path), FIELD(program, args),
       FIELD(program, script), FIELD(program, script_as), FIELD(program, cwd),
       FIELD_LIST(program, needs, mount), FIELD_LIST(program, env, named_value));
RECORD(layout, FIELD(layout, problem), FIELD(layout, workspace), FIELD(layout, state_dir),
       FIELD(layout, state_root), FIELD(layout, shared), FIELD(layout, scratch),
       FIELD(layout, skill_folders), FIELD_LIST(layout, system, mount),
       FIELD_LIST(layout, mounts, mount), FIELD_LIST(layout, guards, guard),
       FIELD_RECORD(layout, shell, program), FIELD_LIST(layout, skills, program),
       FIELD_LIST(layout, servers, program), FIELD_RECORD(layout, browser, program),
       FIELD(layout, search_path), FIELD(layout, docker_host));

static bool is_copy(struct str name, struct str original)
{
    if (!str_starts_with(name, original) && name.len && strchr(".#", name.ptr[0]))
        name = str_skip(name, 1);
    return str_consume(&name, original) && name.len && strchr(".~#", name.ptr[0]);
}

bool guard_hides(const struct guard *guard, struct str path)
{
    if (guard->kind == GUARD_READ_ONLY)
        return false;
    if (path_within(path, guard->path))
        return true;
    struct str folder = path_folder(guard->path);
    if (guard->kind == GUARD_FOLDER || !path_inside(path, folder))
        return false;
    struct str name;
    struct str rest;
    str_cut(path_below(path, folder), '/', &name, &rest);
    return is_copy(name, path_name(guard->path));
}

struct strs guard_paths(const struct guard *guard, struct arena *arena)
{
    struct strs paths = {0};
    strs_push(arena, &paths, guard->path);
    struct str parent = arena_copy(arena, path_folder(guard->path));
    DIR *folder =
        guard->kind == GUARD_FILE || guard->kind == GUARD_RESERVED ? opendir(parent.ptr) : NULL;
    if (!folder)
        return paths;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (is_copy(str_from(entry->d_name), path_name(guard->path)))
            strs_push(arena, &paths, path_join(arena, parent, str_from(entry->d_name)));
    }
    closedir(folder);
    paths_sort(&paths);
    return paths;
}
