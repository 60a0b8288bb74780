#include "engine/gateway/claim.h"

#include "engine/gateway/state_dir.h"
#include "engine/sandbox/paths.h"
#include "stdlib/base/file.h"

#include <sys/stat.h>

static bool is_open_on(int fd, struct str folder)
{
    struct stat held;
    struct stat named;
    return fd >= 0 && fstat(fd, &held) == 0 && stat(folder.ptr, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static bool lock_folder(const struct placement *placement, int *fd, struct error *error)
{
    /* The worker explains a folder that cannot be made. */
    if (is_open_on(*fd, placement->folder) || str_eq(placement->folder, placement->root) ||
        !path_make_exact(placement->folder, true))
        return true;
    fd_close(fd);
    *fd = state_dir_lock(placement->folder, error);
    return *fd >= 0;
}

bool claim_placement(const struct placement *placement, int *fd, struct error *error)
{
    return placement_check(placement, error) && lock_folder(placement, fd, error) &&
           placement_note(placement, error);
}
