/* The steps that bring an agent's history from an old placement to the one that is wanted. */
#ifndef OCL_CLI_ADMIN_MOVE_H
#define OCL_CLI_ADMIN_MOVE_H

#include "engine/cli/admin/archive.h"

MUST_USE bool move_open_old(struct admin *admin, const struct placement *old,
                            struct archive *archive);

/* Moves what has that name from one folder to the other. */
MUST_USE bool move_folder(struct admin *admin, struct str from, struct str to, struct str name);
/* The agent's memory and its guests' folders. */
MUST_USE bool move_folders(struct admin *admin, const struct placement *old,
                           const struct placement *wanted);

#endif
