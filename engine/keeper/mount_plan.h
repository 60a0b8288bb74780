/* A view's places as mounts, together with those that enforce the guards inside them. What is
 * hidden is covered with an empty folder or with /dev/null. Every folder on the way to it is
 * mounted on itself, since a mount point cannot be renamed to where the next sandbox would not
 * look. */
#ifndef OCL_KEEPER_MOUNT_PLAN_H
#define OCL_KEEPER_MOUNT_PLAN_H

#include "engine/sandbox/layout.h"
#include "stdlib/base/error.h"

struct mount_plan {
    const struct layout *layout;
    struct mounts places;
    struct mounts mounts; /* each after the one that it lies in */
    uint64_t covered;     /* identifies the files under the guards' mounts; 0 if there are none */
};

/* Also makes the mount points that lie in other places, without following links. */
MUST_USE bool mount_plan_make(const struct layout *layout, const struct mounts *places,
                              struct arena *arena, struct mount_plan *plan, struct error *error);

/* False once a guarded file has appeared or been replaced, which the kernel leaves uncovered. */
bool mount_plan_holds(const struct mount_plan *plan);

/* Opens a mount's source exactly, with O_PATH. -1 on failure. */
int mount_open_source(const struct mount *mount, struct error *error);

#endif
