/* What a worker is started with. It holds no secret, since the spawner reads it too. */
#ifndef OCL_IPC_LAUNCH_H
#define OCL_IPC_LAUNCH_H

#include "engine/core/roots.h"
#include "stdlib/artifact/limits.h"
#include "stdlib/artifact/manifest.h"
#include "stdlib/base/error.h"

struct launch {
    struct manifest manifest;
    struct limits limits;
    struct roots roots;
    bool offline;
    bool without_landlock;
};

extern const struct record launch_record;

/* Reads one from a file, whatever its position. Everything is kept in the arena. */
MUST_USE bool launch_file_read(int fd, struct arena *arena, struct launch *launch,
                               struct error *error);

#endif
