#include "engine/os/clock.h"

#include "stdlib/base/random.h"

#include <time.h>

static int64_t read_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t clock_steady_ms(void)
{
    return read_ms(CLOCK_MONOTONIC);
}

int64_t clock_wall_ms(void)
{
    return read_ms(CLOCK_REALTIME);
}

struct str clock_text(char text[static CLOCK_TEXT_BYTES], int64_t wall_ms)
{
    struct tm utc = {0};
    gmtime_r(&(time_t){(time_t)(wall_ms / 1000)}, &utc);
    return (struct str){text, strftime(text, CLOCK_TEXT_BYTES, "%FT%TZ", &utc)};
}

enum { LONGEST_BACKOFF_MS = 60000, MOST_DOUBLINGS = 16 };

int64_t backoff_ms(uint32_t first_ms, unsigned earlier_failures)
{
    uint8_t jitter = 0;
    random_bytes(&jitter, sizeof jitter);
    int64_t wait = (int64_t)first_ms << size_min(earlier_failures, MOST_DOUBLINGS);
    wait += wait * jitter / 1024;
    return wait < LONGEST_BACKOFF_MS ? wait : LONGEST_BACKOFF_MS;
}
