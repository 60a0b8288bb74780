/* Small messages with descriptors attached, over a SOCK_SEQPACKET socket. */
#ifndef OCL_OS_DATAGRAM_H
#define OCL_OS_DATAGRAM_H

#include "stdlib/base/macros.h"

#include <stdbool.h>

enum { DATAGRAM_MAX_FDS = 8 };

struct fds {
    int items[DATAGRAM_MAX_FDS];
    size_t count;
};

/* Closes those that were not taken. For AUTO(). */
void fds_close(struct fds *fds);

/* For a new process: renumbers these descriptors from first on, in place, and closes every other
 * from there. */
MUST_USE bool fds_arrange(int *fds, size_t count, int first);

/* The sender keeps its descriptors. Sets errno on failure. */
MUST_USE bool datagram_send(int socket, const void *message, size_t size, const struct fds *fds);

/* False at the end of the stream, or unless the message has exactly this size. The caller owns the
 * descriptors either way. */
MUST_USE bool datagram_receive(int socket, void *message, size_t size, struct fds *fds);

#endif
