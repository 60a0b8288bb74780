#include "engine/sandbox/view.h"

#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "stdlib/base/file.h"

#include <fcntl.h>

#define KNOWLEDGE "knowledge"

static bool config_sandboxes(const struct manifest *manifest, struct str session)
{
    bool is_main = str_consume(&session, STR("agent:")) && str_consume(&session, manifest->id) &&
                   str_is(session, ":main");
    return manifest->sandbox.mode == SANDBOX_ALL ||
           (manifest->sandbox.mode == SANDBOX_NON_MAIN && !is_main);
}

enum sandbox_runtime view_runtime(const struct manifest *manifest, struct process_owner caller)
{
    enum sandbox_runtime runtime = manifest->sandbox.runtime;
    if (caller.trusted)
        return config_sandboxes(manifest, caller.session) ? runtime : RUNTIME_NONE;
    return runtime == RUNTIME_NONE ? RUNTIME_BUBBLEWRAP : runtime;
}

struct str view_skill_folder(const struct launch *launch, struct process_owner caller,
                             uint32_t index, struct arena *arena)
{
    if (view_runtime(&launch->manifest, caller) == RUNTIME_NONE)
        return launch->layout.skill_folders.items[index];
    return arena_printf(arena, "/skills/%u", index);
}

const struct mount *places_find(const struct mounts *places, struct str name)
{
    const struct mount *found = NULL;
    VEC_EACH (place, places) {
        if (path_within(name, place->target) && (!found || place->target.len >= found->target.len))
            found = place;
    }
    return found;
}

struct str place_source(const struct mount *place, struct str name, struct arena *arena)
{
    return path_join(arena, place->source, path_below(name, place->target));
}

int view_open_shown(const struct layout *layout, struct str source)
{
    VEC_EACH (guard, &layout->guards) {
        if (path_inside(guard->path, layout->workspace) && guard_hides(guard, source))
            return -1;
    }
    return path_open_exact(source.ptr, O_RDONLY | O_DIRECTORY, 0);
}

static void add_if_sound(const struct layout *layout, struct arena *arena, struct view *view,
                         struct str source, struct str target)
{
    AUTO(fd_close) int fd = view_open_shown(layout, source);
    if (fd >= 0)
        *VEC_PUSH(arena, &view->places) = (struct mount){source, target, true};
}

void view_add_skills(const struct launch *launch, struct process_owner caller, struct arena *arena,
                     struct view *view)
{
    const struct layout *layout = &launch->layout;
    for (uint32_t i = 0; i < layout->skill_folders.count; i++) {
        struct str name = view_skill_folder(launch, caller, i, arena);
        if (!path_within(name, view->folder))
            add_if_sound(layout, arena, view, layout->skill_folders.items[i], name);
    }
}

static struct str own_folder(const struct launch *launch, struct process_owner caller,
                             enum workspace_access access, struct arena *arena)
{
    const struct layout *layout = &launch->layout;
    if (!caller.trusted)
        return guest_folder_path(layout->files, caller.session, arena);
    if (access != WORKSPACE_NONE)
        return layout->workspace;
    if (launch->manifest.sandbox.scope == SANDBOX_PER_SESSION)
        return path_join(arena, layout->scratch, digest_name(arena, caller.session));
    return path_join(arena, layout->scratch, STR("common"));
}

bool view_build(const struct launch *launch, struct process_owner caller, struct arena *arena,
                struct view *view, struct error *error)
{
    const struct layout *layout = &launch->layout;
    const struct sandbox *sandbox = &launch->manifest.sandbox;
    if (layout->problem.len)
        return error_set(error, "%s", layout->problem.ptr);
    *view = (struct view){.runtime = view_runtime(&launch->manifest, caller)};
    bool on_host = view->runtime == RUNTIME_NONE;
    enum workspace_access access =
        on_host || sandbox->mode == SANDBOX_OFF ? WORKSPACE_READ_WRITE : sandbox->workspace_access;

    struct str source = own_folder(launch, caller, access, arena);
    if (!path_make_exact(source, true))
        return error_errno(error, "cannot make the folder for this conversation");
    view->folder = on_host ? source : str_or(sandbox->docker.workdir, STR(WORKSPACE_TARGET));
    view->shared_container =
        view->runtime == RUNTIME_DOCKER && layout->shared.len && caller.trusted;
    view->start = view->shared_container ? STR(SHARED_TARGET) : view->folder;
    *VEC_PUSH(arena, &view->places) =
        (struct mount){source, view->folder, access == WORKSPACE_READ_ONLY};

    if (!caller.trusted && access != WORKSPACE_NONE)
        add_if_sound(layout, arena, view, path_join(arena, layout->workspace, STR(KNOWLEDGE)),
                     path_join(arena, view->folder, STR(KNOWLEDGE)));
    if (caller.trusted)
        view_add_skills(launch, caller, arena, view);
    if (on_host)
        return true;
    if (layout->shared.len)
        *VEC_PUSH(arena, &view->places) = (struct mount){layout->shared, STR(SHARED_TARGET), false};
    VEC_EACH (mount, &layout->mounts)
        *VEC_PUSH(arena, &view->places) = *mount;
    return true;
}
