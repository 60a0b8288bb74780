#include "engine/sandbox/launch.h"

#include <sys/stat.h>
#include <unistd.h>

RECORD(launch, FIELD_RECORD(launch, manifest, manifest), FIELD_RECORD(launch, limits, limits),
       FIELD_RECORD(launch, roots, roots), FIELD_RECORD(launch, layout, layout),
       FIELD(launch, clustered), FIELD(launch, offline), FIELD(launch, without_landlock));

bool record_file_read(int fd, const struct record *record, struct arena *arena, void *value,
                      struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_errno(error, "cannot read what was handed over");
    size_t size = (size_t)status.st_size;
    char *bytes = arena_alloc(arena, size, 1);
    return (pread(fd, bytes, size, 0) == status.st_size &&
            record_decode((struct str){bytes, size}, record, arena, value)) ||
           error_set(error, "what was handed over is malformed");
}
