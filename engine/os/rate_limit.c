#include "engine/os/rate_limit.h"

#include "engine/os/clock.h"
#include "stdlib/base/alloc.h"

#include <stdlib.h>

struct rate_window {
    struct str key;
    int64_t ends_ms;
    uint32_t count;
    struct rate_window *newer;
};

static void expire(struct rate_limit *limit, int64_t now)
{
    while (limit->oldest && limit->oldest->ends_ms <= now) {
        struct rate_window *window = limit->oldest;
        limit->oldest = window->newer;
        map_remove(&limit->windows, window->key);
        str_free(&window->key);
        free(window);
    }
}

uint32_t rate_limit_take(struct rate_limit *limit, struct str key, uint32_t most)
{
    int64_t now = clock_steady_ms();
    expire(limit, now);
    struct rate_window *window = map_get(&limit->windows, key);
    if (!window) {
        window = NEW(struct rate_window);
        *window = (struct rate_window){.key = str_clone(key), .ends_ms = now + limit->window_ms};
        map_put(&limit->windows, window->key, window);
        *(limit->oldest ? &limit->newest->newer : &limit->oldest) = window;
        limit->newest = window;
    }
    if (window->count >= most)
        return (uint32_t)((window->ends_ms - now + 999) / 1000);
    window->count++;
    return 0;
}

bool rate_limit_allows(struct rate_limit *limit, struct str key, uint32_t most)
{
    expire(limit, clock_steady_ms());
    const struct rate_window *window = map_get(&limit->windows, key);
    return !window || window->count < most;
}

void rate_limit_give_back(struct rate_limit *limit, struct str key)
{
    struct rate_window *window = map_get(&limit->windows, key);
    if (window && window->count)
        window->count--;
}

void rate_limit_release(struct rate_limit *limit)
{
    expire(limit, INT64_MAX);
    map_release(&limit->windows);
}
