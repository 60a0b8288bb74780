/* Lists a folder of session files by the times of their last change. It works in slices, so that a
 * large folder does not hold up the loop. */
#ifndef OCL_SESSIONS_FILE_LISTING_H
#define OCL_SESSIONS_FILE_LISTING_H

#include "engine/sessions/backend.h"

#include <sys/stat.h>

/* Ends the errand, from the loop. */
void file_listing_start(struct event_base *loop, int folder_fd, const struct store_order *order,
                        struct errand *errand);

static inline uint64_t file_active_ms(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000 + (uint64_t)status->st_mtim.tv_nsec / 1000000;
}

#endif
