/* A library to preload, which makes each sync as slow as on a spinning disk. That leaves a test the
 * time to kill the engine between two commits. */
#include <sys/syscall.h>
#include <unistd.h>

enum { SYNC_US = 5000 };

static int sync_slowly(long call, int fd)
{
    usleep(SYNC_US);
    return (int)syscall(call, fd);
}

int fsync(int fd)
{
    return sync_slowly(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return sync_slowly(SYS_fdatasync, fildes);
}
