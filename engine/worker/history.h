/* The recent turns of a conversation, already encoded for one model, so that a turn neither parses
 * nor encodes its past. It holds whole turns only, and so never parts a tool call from its result.
 * Trimming it leaves the store as it is. */
#ifndef OCL_WORKER_HISTORY_H
#define OCL_WORKER_HISTORY_H

#include "engine/provider/completion.h"

/* No tokenizer is at hand. English takes about four bytes a token, so this errs on the safe side.
 */
enum { BYTES_PER_TOKEN = 3 };

struct history;
struct history_cache;

/* Made from stored messages, less those of the turn being answered. A turn that was cut off is
 * closed first. */
struct history *history_build(struct str session, const struct endpoint *endpoint,
                              const struct messages *stored, struct str current_turn);
/* Accepts NULL. */
void history_free(struct history *history);

const struct endpoint *history_endpoint(const struct history *history);
struct str history_encoded(const struct history *history);

void history_add_turn(struct history *history, const struct message *messages, size_t count);

/* Drops the oldest turns if it is larger than this. It then drops a quarter more, so that the
 * start of the prompt stays the same, and cached, for the turns to come. */
void history_trim(struct history *history, size_t max_bytes);

/* Adds an error result for each call of the last assistant message that has none. Such a call may
 * have run, so it is never made again. */
void history_close_calls(struct arena *arena, struct messages *turn);

struct history_cache *history_cache_new(struct arena *arena, size_t max_bytes);
/* Removes the session's history from the cache, for the caller to own. NULL if there is none. */
struct history *history_cache_take(struct history_cache *cache, struct str session);
/* Takes it over, and evicts those least recently used. */
void history_cache_put(struct history_cache *cache, struct history *history);

#endif
