/* The histories that a worker keeps ready between turns. */
#ifndef OCL_WORKER_HISTORY_CACHE_H
#define OCL_WORKER_HISTORY_CACHE_H

#include "engine/worker/history.h"

struct history_cache;

struct history_cache *history_cache_new(struct arena *arena, const struct limits *limits);
/* Removes the session's history from the cache, for the caller to own. NULL if there is none. */
struct history *history_cache_take(struct history_cache *cache, struct str session);
/* Takes it over, and evicts those least recently used: past the limits on size and number, or once
 * they have rested for as long as would stop a worker. */
void history_cache_put(struct history_cache *cache, struct history *history);

#endif
