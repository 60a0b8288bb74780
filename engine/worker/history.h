/* The recent turns of a conversation, already encoded for one model, so that a turn neither parses
 * nor encodes its past. It holds whole turns only, and so never parts a tool call from its result.
 * A summary of the turns before them may come first, as an exchange of its own.
 * Trimming it leaves the store as it is. */
#ifndef OCL_WORKER_HISTORY_H
#define OCL_WORKER_HISTORY_H

#include "engine/provider/completion.h"
#include "stdlib/artifact/limits.h"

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

/* Whether it has lost turns that way. */
bool history_was_trimmed(const struct history *history);

/* The start of a history. It borrows from it. */
struct history_part {
    struct str encoded;
    struct str next_turn; /* the key of the turn that follows, if one does */
};

/* The summary and the oldest turns: as many as leave keep_bytes, but past the first turn no more
 * than max_bytes. Empty if there is no turn to take. */
struct history_part history_oldest(const struct history *history, size_t keep_bytes,
                                   size_t max_bytes, bool keep_last);
/* Puts a summary in place of that part. */
void history_replace(struct history *history, size_t part_bytes, struct str summary);

/* Adds an error result for each call of the last assistant message that has none. Such a call may
 * have run, so it is never made again. */
void history_close_calls(struct arena *arena, struct messages *turn);

struct history_cache *history_cache_new(struct arena *arena, const struct limits *limits);
/* Removes the session's history from the cache, for the caller to own. NULL if there is none. */
struct history *history_cache_take(struct history_cache *cache, struct str session);
/* Takes it over, and evicts those least recently used: past the limits on size and number, or once
 * they have rested for as long as would stop a worker. */
void history_cache_put(struct history_cache *cache, struct history *history);

#endif
