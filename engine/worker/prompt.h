/* The start of the system prompt: the manifest's text, then the workspace's prompt files. It is
 * kept encoded, and read again when a file changes.
 *
 * Providers cache a request only up to its first changed byte, and agents edit their private files
 * often. So a conversation keeps the version that it began with, and is told what has changed. */
#ifndef OCL_WORKER_PROMPT_H
#define OCL_WORKER_PROMPT_H

#include "engine/wire/protocol.h"
#include "stdlib/artifact/manifest.h"

struct prompt_cache;
/* It never changes, and lasts while anyone holds it. */
struct prompt_version;

/* Borrows both. */
struct prompt_cache *prompt_cache_new(struct arena *arena, const struct manifest *manifest,
                                      int workspace_fd);

/* As the files are now, for the caller to hold. Private files are there only if the turn is trusted
 * and its reply goes to no room. */
struct prompt_version *prompt_current(struct prompt_cache *cache, const struct turn_request *turn);

/* Has *holder let go of its version and hold this one. Either may be NULL. */
void prompt_hold(struct prompt_version **holder, struct prompt_version *version);

/* The inside of a JSON string. */
struct str prompt_encoded(const struct prompt_version *version);

/* Appends what a model that knows one version must be told to know the other. False unless they
 * differ only in private files: nothing that a guest could imitate may stand in for the operator.
 */
bool prompt_tell_changes(struct buf *out, const struct prompt_version *known,
                         const struct prompt_version *now);

#endif
