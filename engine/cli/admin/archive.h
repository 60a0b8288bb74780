/* An agent's store, for a command: whole sessions, and calls that wait. The first failure is kept
 * in admin->error, and makes every later call fail. */
#ifndef OCL_CLI_ADMIN_ARCHIVE_H
#define OCL_CLI_ADMIN_ARCHIVE_H

#include "engine/cli/admin/admin.h"
#include "engine/sessions/store.h"
#include "stdlib/base/map.h"

/* It must not move once it is open. */
struct archive {
    struct admin *admin;
    struct placement placement;
    struct store *store;             /* NULL if it was never used */
    struct session_entries sessions; /* as it was opened: the lasting ones first, newest first */
    struct map by_key;
    size_t pending;
    size_t pending_bytes;
    bool failed;
};

enum archive_use {
    ARCHIVE_EXISTING,
    ARCHIVE_READABLE, /* the same, but one that is too damaged to be named is left out */
    ARCHIVE_UNLISTED, /* or sessions stays empty */
    ARCHIVE_CREATE,
};

MUST_USE bool archive_open(struct archive *archive, struct admin *admin,
                           const struct placement *placement, enum archive_use use);
/* Accepts a zeroed one. For AUTO(). */
void archive_close(struct archive *archive);

/* NULL if it had none when it was opened. */
const struct session_entry *archive_find(const struct archive *archive, struct str session);

enum archive_depth {
    ARCHIVE_WORDS,
    ARCHIVE_BYTES, /* also those of pictures and files */
};

MUST_USE bool archive_read(struct archive *archive, struct str session, enum archive_depth depth,
                           struct arena *arena, struct messages *messages);

/* These share their syncs, and are certain only after archive_wait(). */
void archive_add(struct archive *archive, const struct session_entry *entry,
                 const struct messages *messages);
void archive_remove(struct archive *archive, const struct session_entry *entry);
MUST_USE bool archive_wait(struct archive *archive);

/* Copies the sessions that the other lacks, and waits. */
MUST_USE bool archive_copy(struct archive *from, struct archive *to);

/* Waits, and leaves nothing of what was removed in the store's own files. The agent must be held.
 */
MUST_USE bool archive_scrub(struct archive *archive);

#endif
