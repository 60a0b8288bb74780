#include "engine/sandbox/layout.h"

#include "engine/os/paths.h"
#include "stdlib/base/file.h"

#include <dirent.h>
#include <stdlib.h>

static const char *const guard_kind_names[] = {"folder", "file", "reserved", "read-only", NULL};

RECORD(guard, FIELD(guard, path), FIELD_ENUM(guard, kind, guard_kind_names));
RECORD(program, FIELD(program, problem), FIELD(program, path), FIELD(program, args),
       FIELD(program, script), FIELD(program, script_as), FIELD(program, cwd),
       FIELD_LIST(program, needs, mount), FIELD_LIST(program, env, named_value));
RECORD(layout, FIELD(layout, problem), FIELD(layout, workspace), FIELD(layout, state_dir),
       FIELD(layout, state_root), FIELD(layout, files), FIELD(layout, shared),
       FIELD(layout, scratch), FIELD(layout, skill_folders), FIELD_LIST(layout, system, mount),
       FIELD_LIST(layout, mounts, mount), FIELD_LIST(layout, guards, guard),
       FIELD_RECORD(layout, shell, program), FIELD_LIST(layout, skills, program),
       FIELD_LIST(layout, servers, program), FIELD_RECORD(layout, browser, program),
       FIELD(layout, search_path), FIELD(layout, docker_host), FIELD(layout, zone),
       FIELD(layout, zone_rule));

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

static int compare_guards(const void *a, const void *b)
{
    const struct guard *first = a;
    const struct guard *second = b;
    int order = str_compare(first->path, second->path);
    return order ? order : (int)first->kind - (int)second->kind;
}

void guards_sort(struct guards *guards)
{
    if (!guards->count)
        return;
    qsort(guards->items, guards->count, sizeof *guards->items, compare_guards);
    uint32_t kept = 1;
    VEC_EACH (guard, guards) {
        if (compare_guards(guard, &guards->items[kept - 1]) != 0)
            guards->items[kept++] = *guard;
    }
    guards->count = kept;
}

/* How many guards sort before the path with this byte added to it. */
static uint32_t count_before(const struct guards *sorted, struct str path, char next)
{
    AUTO(buf_release) struct buf bound = {0};
    buf_add(&bound, path);
    buf_add_char(&bound, next);
    uint32_t low = 0;
    for (uint32_t high = sorted->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (str_compare(sorted->items[middle].path, buf_str(&bound)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct guards slice(const struct guards *guards, uint32_t start, uint32_t end)
{
    return (struct guards){.items = start < end ? guards->items + start : NULL,
                           .count = end - start};
}

struct guards guards_at(const struct guards *sorted, struct str path)
{
    uint32_t end = count_before(sorted, path, '\0');
    uint32_t start = end;
    while (start && str_eq(sorted->items[start - 1].path, path))
        start--;
    return slice(sorted, start, end);
}

struct guards guards_inside(const struct guards *sorted, struct str folder)
{
    if (str_is(folder, "/"))
        return slice(sorted, count_before(sorted, folder, '\0'), sorted->count);
    return slice(sorted, count_before(sorted, folder, '/'), count_before(sorted, folder, '/' + 1));
}
