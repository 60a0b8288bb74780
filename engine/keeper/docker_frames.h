/* Reads the output of an exec, which Docker sends in frames, from pieces of any size. The first
 * line of its standard output is no part of it: that is the number of the session that it leads. */
#ifndef OCL_KEEPER_DOCKER_FRAMES_H
#define OCL_KEEPER_DOCKER_FRAMES_H

#include "stdlib/base/str.h"

/* The zero value is ready for use. */
struct docker_frames {
    uint8_t header[8];
    size_t header_len;
    uint32_t left; /* of the frame's payload */
    char line[16]; /* as much of the first line as fits */
    size_t line_len;
    bool knows_session;
    uint64_t session; /* 0 if the line is not a process id */
};

struct docker_output {
    int stream;       /* STDOUT_FILENO or STDERR_FILENO */
    struct str bytes; /* may be empty */
};

/* Removes at least one byte from what was received, which is not empty. The result borrows. */
struct docker_output docker_frames_take(struct docker_frames *frames, struct str *received);

#endif
