#include "engine/worker/history_cache.h"

#include "engine/os/clock.h"
#include "stdlib/base/map.h"

/* Thousands of short conversations would otherwise fill the cache, though each is cheap to read. */
enum { MOST_HISTORIES = 256 };

struct history_cache {
    struct map by_session;
    TAILQ_HEAD(, history) by_use;
    size_t bytes;
    const struct limits *limits;
};

struct history_cache *history_cache_new(struct arena *arena, const struct limits *limits)
{
    struct history_cache *cache = ARENA_NEW(arena, struct history_cache);
    TAILQ_INIT(&cache->by_use);
    cache->limits = limits;
    return cache;
}

static size_t footprint(const struct history *history)
{
    return sizeof *history + history->session.len + history->encoded.capacity +
           history->marks.capacity;
}

struct history *history_cache_take(struct history_cache *cache, struct str session)
{
    struct history *history = map_get(&cache->by_session, session);
    if (history) {
        map_remove(&cache->by_session, session);
        TAILQ_REMOVE(&cache->by_use, history, by_use);
        cache->bytes -= footprint(history);
    }
    return history;
}

void history_cache_put(struct history_cache *cache, struct history *history)
{
    map_put(&cache->by_session, history->session, history);
    TAILQ_INSERT_TAIL(&cache->by_use, history, by_use);
    cache->bytes += footprint(history);
    history->used_ms = clock_steady_ms();
    int64_t stale_ms = history->used_ms - cache->limits->worker_idle_ms;
    for (const struct history *oldest;
         (oldest = TAILQ_FIRST(&cache->by_use)) &&
         (cache->bytes > cache->limits->history_cache_bytes ||
          cache->by_session.count > MOST_HISTORIES || oldest->used_ms < stale_ms);)
        history_free(history_cache_take(cache, oldest->session));
}
