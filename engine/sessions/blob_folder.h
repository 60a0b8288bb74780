/* The blobs of a session that is kept as a file: a folder beside it, with a file for each that has
 * its SHA-256 as its name. sessions is the folder that holds both. */
#ifndef OCL_SESSIONS_BLOB_FOLDER_H
#define OCL_SESSIONS_BLOB_FOLDER_H

#include "engine/wire/storage.h"
#include "stdlib/base/error.h"

/* They are on disk when it returns. With none, it does nothing. */
MUST_USE bool blob_folder_add(int sessions, struct str session, const struct blobs *blobs,
                              struct error *error);
/* Leaves *bytes alone if there is no such blob. */
MUST_USE bool blob_folder_read(int sessions, struct str session, struct str sha256,
                               struct arena *arena, struct str *bytes, struct error *error);
/* Does not sync. There need be none. */
MUST_USE bool blob_folder_remove(int sessions, struct str session, struct error *error);

/* Removes the folders that have no session, as after a crash or when a file was deleted by hand.
 * Nothing else may be writing to the store. */
MUST_USE bool blob_folder_remove_strays(struct str sessions_path, struct error *error);

#endif
