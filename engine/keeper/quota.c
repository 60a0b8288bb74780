#include "engine/keeper/quota.h"

#include "engine/os/clock.h"
#include "engine/sandbox/guest_folder.h"

enum { REST_PER_WORK = 4 };

struct quota quota_for(const char *folder, const struct limits *limits)
{
    int64_t room = guest_folder_room(folder, limits);
    return (struct quota){.folder = folder, .limits = limits, .least_room = room < 0 ? room : 0};
}

uint64_t quota_file_bytes(const struct quota *quota)
{
    return quota->least_room < 0 ? 0 : quota->limits->guest_folder_bytes;
}

bool quota_holds(struct quota *quota)
{
    int64_t began_ms = clock_steady_ms();
    if (!quota->folder || began_ms < quota->next_check_ms)
        return true;
    int64_t room = guest_folder_room(quota->folder, quota->limits);
    int64_t now_ms = clock_steady_ms();
    quota->next_check_ms = now_ms + (now_ms - began_ms) * REST_PER_WORK;
    return room >= quota->least_room;
}
