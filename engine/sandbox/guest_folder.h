/* The folder that a guest's conversation has in place of the workspace. Strangers fill it, so it
 * has a size and a lifetime. */
#ifndef OCL_SANDBOX_GUEST_FOLDER_H
#define OCL_SANDBOX_GUEST_FOLDER_H

#include "engine/os/loop.h"
#include "engine/sandbox/launch.h"

#define GUESTS_FOLDER "guests" /* in the agent's state folder, or on shared storage */
#define GUEST_FOLDER_FULL "this conversation's folder, or the disk that it is on, is full"

struct str guest_folder_path(struct str files, struct str session, struct arena *arena);

/* The bytes that it may still take: below zero if it has passed guest_folder_bytes, or if its disk
 * has less than guest_disk_reserve_bytes free. It walks the whole folder. */
int64_t guest_folder_room(const char *path, const struct limits *limits);

/* What a file of this size counts for. */
int64_t guest_folder_cost(uint64_t bytes);

/* Removes it with all that it holds, and follows no link. True if it is gone. */
bool guest_folder_remove(const char *path);

/* From now on, removes the agent's guest folders that go unchanged for guest_folder_seconds. The
 * launch and the arena must last as long as the loop. */
void guest_folders_expire(const struct launch *launch, struct event_base *loop,
                          struct arena *arena);

#endif
