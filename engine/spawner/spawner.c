#include "engine/spawner/spawner.h"

#include "engine/os/datagram.h"
#include "engine/spawner/order.h"
#include "stdlib/base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* clearenv() alone would leave the strings on the stack, and in /proc/PID/environ. */
static void wipe_environment(void)
{
    for (char **variable = environ; *variable; variable++)
        explicit_bzero(*variable, strlen(*variable));
    clearenv();
}

/* Keeps standard error for the log, and moves the socket to the descriptor after it. */
static int close_inherited(int socket)
{
    enum { SOCKET_FD = STDERR_FILENO + 1 };
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(socket, SOCKET_FD);
    fcntl(SOCKET_FD, F_SETFD, FD_CLOEXEC);
    closefrom(SOCKET_FD + 1);
    return SOCKET_FD;
}

bool spawner_start(struct spawner *spawner, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(error, "cannot start the spawner");
    *spawner = (struct spawner){ends[0], fork()};
    if (spawner->pid == 0) {
        wipe_environment();
        _exit(spawner_serve(close_inherited(ends[1])));
    }
    fd_close(&ends[1]);
    return spawner->pid > 0 || error_errno(error, "cannot start the spawner");
}

int spawner_spawn(const struct spawner *spawner, uint64_t id, struct str launch,
                  struct error *error)
{
    AUTO(fd_close) int launch_fd = fd_from_bytes(launch, error);
    if (launch_fd < 0)
        return -1;
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        !datagram_send(spawner->socket, &(struct order){ORDER_SPAWN, id}, sizeof(struct order),
                       &(struct fds){{[ORDER_FD_SOCKET] = ends[1], [ORDER_FD_LAUNCH] = launch_fd},
                                     ORDER_FD_COUNT})) {
        error_from_errno(error, "cannot reach the spawner");
        fd_close(&ends[0]);
    }
    fd_close(&ends[1]);
    return ends[0];
}

void spawner_kill(const struct spawner *spawner, uint64_t id)
{
    /* If the spawner is gone, so are its workers. */
    UNUSED bool sent = datagram_send(spawner->socket, &(struct order){ORDER_KILL, id},
                                     sizeof(struct order), &(struct fds){0});
}

void spawner_stop(struct spawner *spawner)
{
    fd_close(&spawner->socket);
    if (spawner->pid > 0)
        waitpid(spawner->pid, NULL, 0);
}
