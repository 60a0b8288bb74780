#include "engine/os/backoff.h"

#include "stdlib/base/random.h"

enum { LONGEST_MS = 60000, MOST_DOUBLINGS = 16 };

int64_t backoff_ms(uint32_t first_ms, unsigned earlier_failures)
{
    uint8_t jitter = 0;
    random_bytes(&jitter, sizeof jitter);
    int64_t wait = (int64_t)first_ms << size_min(earlier_failures, MOST_DOUBLINGS);
    wait += wait * jitter / 1024;
    return wait < LONGEST_MS ? wait : LONGEST_MS;
}
