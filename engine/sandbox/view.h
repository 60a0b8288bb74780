/* Which folders of the host a turn sees, and by what names. File tools and sandboxes are both built
 * from this one list, so that they cannot disagree. */
#ifndef OCL_SANDBOX_VIEW_H
#define OCL_SANDBOX_VIEW_H

#include "engine/sandbox/launch.h"
#include "engine/sandbox/request.h"

#define WORKSPACE_TARGET "/workspace"
#define SHARED_TARGET "/shared"

struct view {
    enum sandbox_runtime runtime; /* of its commands */
    struct str start;             /* where relative paths and commands start */
    struct str folder;            /* the name of the turn's own folder */
    bool shared_container;        /* its commands then see nothing that is the agent's own */
    struct mounts places;
};

/* A guest's commands never run on the host: where the config has no sandbox, it gets bubblewrap. */
enum sandbox_runtime view_runtime(const struct manifest *manifest, struct process_owner caller);

/* Makes the turn's folder if need be. Places whose source is missing are left out. */
MUST_USE bool view_build(const struct launch *launch, struct process_owner caller,
                         struct arena *arena, struct view *view, struct error *error);

/* A guest's view lacks the SKILL.md folders, since keys are often kept beside a skill. */
void view_add_skills(const struct launch *launch, struct process_owner caller, struct arena *arena,
                     struct view *view);

/* The name of layout.skill_folders[index] in this caller's view. */
struct str view_skill_folder(const struct launch *launch, struct process_owner caller,
                             uint32_t index, struct arena *arena);

/* Opens a folder of knowledge or skills. -1 if it is missing, if a model may have put a link in its
 * path, or if it is another agent's. */
int view_open_shown(const struct layout *layout, struct str source);

/* The innermost place that this name lies in, or NULL. */
const struct mount *places_find(const struct mounts *places, struct str name);

/* Where a name that lies in the place is on the host. */
struct str place_source(const struct mount *place, struct str name, struct arena *arena);

#endif
