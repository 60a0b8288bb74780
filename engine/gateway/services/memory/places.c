#include "engine/gateway/services/memory/places.h"

#include "engine/memory/stored.h"
#include "engine/os/paths.h"

struct str memory_shared_folder(const struct runtime *runtime, struct arena *arena)
{
    return path_join(arena, runtime->roots.state, STR(SHARED_MEMORY_FOLDER));
}

struct str memory_own_folder(const struct runtime *runtime, const struct manifest *manifest,
                             struct arena *arena)
{
    struct str state = roots_resolve(&runtime->roots, arena, manifest->state_dir);
    return path_join(arena, state, STR(MEMORY_FOLDER));
}

struct memory_places memory_places(const struct runtime *runtime, struct arena *arena)
{
    const struct artifact *artifact = runtime->deployment->artifact;
    struct memory_places places = {0};
    *VEC_PUSH(arena, &places) =
        (struct memory_place){STR(""), memory_shared_folder(runtime, arena)};
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        AUTO(arena_release) struct arena scratch = {0};
        const struct manifest *manifest = artifact_manifest(artifact, agent, &scratch);
        *VEC_PUSH(arena, &places) = (struct memory_place){
            arena_copy(arena, manifest->id), memory_own_folder(runtime, manifest, arena)};
    }
    return places;
}

bool memory_check_imported(const struct runtime *runtime, struct error *error)
{
    if (!runtime->cluster)
        return true;
    AUTO(arena_release) struct arena arena = {0};
    struct memory_places places = memory_places(runtime, &arena);
    VEC_EACH (place, &places) {
        if (memory_has_originals(place->folder))
            return error_set(error, "%s: " NOTES_NOT_IMPORTED, place->folder.ptr);
    }
    return true;
}
