#include "engine/ipc/launch.h"

#include <sys/stat.h>
#include <unistd.h>

RECORD(launch, FIELD_RECORD(launch, manifest, manifest), FIELD_RECORD(launch, limits, limits),
       FIELD_RECORD(launch, roots, roots), FIELD(launch, offline), FIELD(launch, without_landlock));

bool launch_file_read(int fd, struct arena *arena, struct launch *launch, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_errno(error, "cannot read the manifest");
    size_t size = (size_t)status.st_size;
    char *bytes = arena_alloc(arena, size, 1);
    return (pread(fd, bytes, size, 0) == status.st_size &&
            record_decode((struct str){bytes, size}, &launch_record, arena, launch)) ||
           error_set(error, "cannot read the manifest");
}
