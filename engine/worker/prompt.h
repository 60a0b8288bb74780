/* The system prompt: the manifest's text, then the workspace's prompt files. It is kept encoded,
 * and read again when a file changes. It changes no more often than it must, since providers cache
 * a prompt only up to its first changed byte. */
#ifndef OCL_WORKER_PROMPT_H
#define OCL_WORKER_PROMPT_H

#include "engine/ipc/protocol.h"
#include "stdlib/artifact/manifest.h"

struct prompt_cache;

/* Borrows both. */
struct prompt_cache *prompt_cache_new(struct arena *arena, const struct manifest *manifest,
                                      int workspace_fd);

/* Appends this turn's prompt, as the inside of a JSON string, which skills already is. Private
 * files are there only if the turn is trusted and its reply goes to no room. */
void prompt_write(struct prompt_cache *cache, const struct turn_request *turn, struct str skills,
                  struct buf *out);

#endif
