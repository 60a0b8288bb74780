/* Counts events for each key, in a minute that starts with the key's first event. */
#ifndef OCL_GATEWAY_RATE_LIMIT_H
#define OCL_GATEWAY_RATE_LIMIT_H

#include "stdlib/base/map.h"

/* The zero value is ready for use. */
struct rate_limit {
    struct map windows;
    struct rate_window *oldest;
    struct rate_window *newest;
};

/* Counts an event and returns 0, or returns the seconds until another would be allowed. */
uint32_t rate_limit_take(struct rate_limit *limit, struct str key, uint32_t per_minute);
void rate_limit_release(struct rate_limit *limit);

#endif
