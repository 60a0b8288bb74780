#include "engine/keeper/mount_plan.h"

#include "engine/os/paths.h"
#include "engine/sandbox/view.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

struct planner {
    struct arena *arena;
    struct mount_plan *plan;
    struct error *error;
    struct strs covers; /* the targets that hide something */
};

static bool cannot(struct error *error, const char *verb, struct str path)
{
    if (errno == ELOOP)
        return error_set(error,
                         "cannot %s %s: its path has a symbolic link that an agent could "
                         "change; use the real path",
                         verb, path.ptr);
    return error_errno(error, "cannot %s %s", verb, path.ptr);
}

int mount_open_source(const struct mount *mount, struct error *error)
{
    int fd = path_open_exact(mount->source.ptr, O_PATH, 0);
    if (fd < 0)
        cannot(error, "mount", mount->source);
    return fd;
}

static void add(const struct planner *planner, struct mount mount)
{
    VEC_EACH (other, &planner->plan->mounts) {
        if (str_eq(other->target, mount.target)) {
            *other = mount;
            return;
        }
    }
    *VEC_PUSH(planner->arena, &planner->plan->mounts) = mount;
}

static bool is_covered(const struct planner *planner, struct str target)
{
    VEC_EACH (cover, &planner->covers) {
        if (path_within(target, *cover))
            return true;
    }
    return false;
}

static void pin_folders(const struct planner *planner, const struct mount *place, struct str target)
{
    for (target = path_folder(target); target.len > place->target.len;
         target = path_folder(target)) {
        if (!places_find(&planner->plan->mounts, target)->read_only)
            add(planner, (struct mount){place_source(place, target, planner->arena),
                                        arena_copy(planner->arena, target), false});
    }
}

static bool cover(struct planner *planner, const struct mount *place, const struct guard *guard,
                  struct str path)
{
    struct arena *arena = planner->arena;
    struct str target = path_join(arena, place->target, path_below(path, place->source));
    if (is_covered(planner, target) || places_find(&planner->plan->places, target) != place)
        return true;
    bool made = place->read_only ||
                (guard->kind != GUARD_FOLDER && guard->kind != GUARD_RESERVED) ||
                path_make_exact(path, guard->kind == GUARD_FOLDER);
    AUTO(fd_close) int fd = made ? path_open_exact(path.ptr, O_PATH, 0) : -1;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        /* What a link leads to has a guard of its own, but a model could replace the link. */
        bool harmless = errno == ELOOP ? place->read_only || !str_eq(path, guard->path)
                                       : errno == ENOENT || errno == ENOTDIR;
        return harmless || cannot(planner->error, "guard", path);
    }
    struct str source = path;
    if (guard->kind != GUARD_READ_ONLY) {
        source = S_ISDIR(status.st_mode)
                     ? path_join(arena, planner->plan->layout->state_root, STR("empty"))
                     : STR("/dev/null");
        if (S_ISDIR(status.st_mode) && !path_make_exact(source, true))
            return cannot(planner->error, "make", source);
        strs_push(arena, &planner->covers, target);
    }
    pin_folders(planner, place, target);
    add(planner, (struct mount){source, target, true});
    planner->plan->covered = hash_str(path, planner->plan->covered ^ status.st_ino);
    return true;
}

/* The guards are sorted, so a folder is covered before what is in it comes up. */
static bool guard_place(struct planner *planner, const struct mount *place)
{
    VEC_EACH (guard, &planner->plan->layout->guards) {
        if (!path_inside(guard->path, place->source) ||
            (guard->kind == GUARD_READ_ONLY && place->read_only))
            continue;
        struct strs paths = guard_paths(guard, planner->arena);
        VEC_EACH (path, &paths) {
            if (!cover(planner, place, guard, *path))
                return false;
        }
    }
    return true;
}

static bool add_guarded(struct planner *planner)
{
    VEC_EACH (place, &planner->plan->places)
        add(planner, *place);
    VEC_EACH (place, &planner->plan->places) {
        if (!guard_place(planner, place))
            return false;
    }
    return true;
}

static bool make_mount_point(const struct planner *planner, const struct mount *place)
{
    const struct mount *outer = places_find(&planner->plan->places, path_folder(place->target));
    struct stat status;
    if (!outer || stat(place->source.ptr, &status) != 0)
        return true;
    struct str point = place_source(outer, place->target, planner->arena);
    return path_make_exact(point, S_ISDIR(status.st_mode)) ||
           cannot(planner->error, "mount on", point);
}

static int compare_targets(const void *a, const void *b)
{
    return str_compare(((const struct mount *)a)->target, ((const struct mount *)b)->target);
}

bool mount_plan_make(const struct layout *layout, const struct mounts *places, struct arena *arena,
                     struct mount_plan *plan, struct error *error)
{
    *plan = (struct mount_plan){.layout = layout, .places = *places};
    struct planner planner = {arena, plan, error, {0}};
    VEC_EACH (place, places) {
        if (!make_mount_point(&planner, place))
            return false;
    }
    if (!add_guarded(&planner))
        return false;
    if (plan->mounts.count)
        qsort(plan->mounts.items, plan->mounts.count, sizeof(struct mount), compare_targets);
    return true;
}

bool mount_plan_holds(const struct mount_plan *plan)
{
    if (!plan->layout->guards.count)
        return true;
    AUTO(arena_release) struct arena arena = {0};
    struct error error;
    struct mount_plan now = {.layout = plan->layout, .places = plan->places};
    return add_guarded(&(struct planner){&arena, &now, &error, {0}}) &&
           now.covered == plan->covered;
}
