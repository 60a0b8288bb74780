/* Counts events for each key, in a window that starts with the key's first event. */
#ifndef OCL_OS_RATE_LIMIT_H
#define OCL_OS_RATE_LIMIT_H

#include "stdlib/base/map.h"

enum { RATE_MINUTE_MS = 60000, RATE_HOUR_MS = 3600000, RATE_DAY_MS = 86400000 };

/* Set window_ms in a zeroed one. */
struct rate_limit {
    uint32_t window_ms;
    struct map windows;
    struct rate_window *oldest;
    struct rate_window *newest;
};

/* Counts an event and returns 0, or returns the seconds until another would be allowed. */
uint32_t rate_limit_take(struct rate_limit *limit, struct str key, uint32_t most);
/* Whether that would return 0. Counts nothing. */
bool rate_limit_allows(struct rate_limit *limit, struct str key, uint32_t most);
/* Takes back an event that was counted. */
void rate_limit_give_back(struct rate_limit *limit, struct str key);

void rate_limit_release(struct rate_limit *limit);

#endif
