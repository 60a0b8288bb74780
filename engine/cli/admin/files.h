/* Copying and erasing what is in a state folder. Each does nothing if its source does not exist. A
 * model may have written a tree, so no link inside one is followed. */
#ifndef OCL_CLI_ADMIN_FILES_H
#define OCL_CLI_ADMIN_FILES_H

#include "stdlib/base/error.h"
#include "stdlib/base/str.h"

bool files_exist(struct str path);

/* A file or a folder. The copy is for its owner only, and lacks sockets, pipes and devices. */
MUST_USE bool files_copy_tree(struct str from, struct str to, struct error *error);
MUST_USE bool files_remove_tree(struct str path, struct error *error);
MUST_USE bool files_move_tree(struct str from, struct str to, struct error *error);
/* Syncs the file system that the folder is on. */
MUST_USE bool files_sync(struct str folder, struct error *error);

/* Other processes may be using the database. A copy is of one moment. */
MUST_USE bool files_copy_database(struct str from, struct str to, struct error *error);
/* Rewrites it and empties its log, so that no deleted row is left in either. */
MUST_USE bool files_scrub_database(struct str path, struct error *error);

#endif
