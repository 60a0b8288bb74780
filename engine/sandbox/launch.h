/* What a worker is started with. Its keepers read it too, and the spawner only passes it on.
 * The layout holds the secrets of the agent's sandboxes, so it travels only in an anonymous file.
 */
#ifndef OCL_SANDBOX_LAUNCH_H
#define OCL_SANDBOX_LAUNCH_H

#include "engine/os/roots.h"
#include "engine/sandbox/layout.h"
#include "stdlib/artifact/limits.h"
#include "stdlib/artifact/manifest.h"
#include "stdlib/base/error.h"

struct launch {
    struct manifest manifest;
    struct limits limits;
    struct roots roots;
    struct layout layout;
    bool clustered;
    bool offline;
    bool without_landlock;
};

extern const struct record launch_record;

/* Reads a record, such as this one, from an anonymous file, whatever its position. Everything is
 * kept in the arena. */
MUST_USE bool record_file_read(int fd, const struct record *record, struct arena *arena,
                               void *value, struct error *error);

#endif
