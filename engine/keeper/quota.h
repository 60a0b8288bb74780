/* Holds a guest's process to the room in its folder, by measuring that while it runs. */
#ifndef OCL_KEEPER_QUOTA_H
#define OCL_KEEPER_QUOTA_H

#include "stdlib/artifact/limits.h"

/* The zero value always holds. */
struct quota {
    const char *folder;
    const struct limits *limits;
    int64_t least_room; /* below zero if it began full, so that a command can still clear it */
    int64_t next_check_ms;
};

/* Borrows both. */
struct quota quota_for(const char *folder, const struct limits *limits);

/* The size past which no file should grow: 0 if the folder is full. */
uint64_t quota_file_bytes(const struct quota *quota);

/* It may be asked often: a large folder is measured only now and then. */
bool quota_holds(struct quota *quota);

#endif
