#include "engine/os/datagram.h"

#include "stdlib/base/file.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int) * DATAGRAM_MAX_FDS)];
};

void fds_close(struct fds *fds)
{
    while (fds->count)
        fd_close(&fds->items[--fds->count]);
}

bool fds_arrange(int *fds, size_t count, int first)
{
    int end = first + (int)count;
    bool arranged = true;
    for (size_t i = 0; i < count; i++)
        fds[i] = fcntl(fds[i], F_DUPFD, end);
    for (size_t i = 0; i < count; i++) {
        fds[i] = fds[i] < 0 ? -1 : dup2(fds[i], first + (int)i);
        arranged &= fds[i] >= 0;
    }
    closefrom(end);
    return arranged;
}

bool datagram_send(int socket, const void *message, size_t size, const struct fds *fds)
{
    union control control = {0};
    struct iovec payload = {(void *)message, size};
    struct msghdr datagram = {.msg_iov = &payload, .msg_iovlen = 1};
    if (fds->count) {
        size_t bytes = sizeof(int) * fds->count;
        control.header.cmsg_len = CMSG_LEN(bytes);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(control.bytes + CMSG_LEN(0), fds->items, bytes);
        datagram.msg_control = &control;
        datagram.msg_controllen = CMSG_SPACE(bytes);
    }
    return sendmsg(socket, &datagram, MSG_NOSIGNAL) == (ssize_t)size;
}

bool datagram_receive(int socket, void *message, size_t size, struct fds *fds)
{
    union control control = {0};
    struct iovec payload = {message, size};
    struct msghdr datagram = {.msg_iov = &payload,
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = sizeof control};
    ssize_t got = recvmsg(socket, &datagram, MSG_CMSG_CLOEXEC | MSG_TRUNC);
    fds->count = 0;
    if (got >= 0 && datagram.msg_controllen && control.header.cmsg_type == SCM_RIGHTS) {
        fds->count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(fds->items, control.bytes + CMSG_LEN(0), sizeof(int) * fds->count);
    }
    return got == (ssize_t)size;
}
