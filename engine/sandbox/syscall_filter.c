#include "engine/sandbox/syscall_filter.h"

#include "stdlib/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SOCKET_TYPE_MASK = 0xf };

/* clang-format off */
static const int for_computing[] = {
    SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(mprotect),
    SCMP_SYS(madvise), SCMP_SYS(futex), SCMP_SYS(set_robust_list), SCMP_SYS(rseq),
    SCMP_SYS(sched_yield), SCMP_SYS(sched_getaffinity), SCMP_SYS(rt_sigaction),
    SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn), SCMP_SYS(sigaltstack),
    SCMP_SYS(restart_syscall), SCMP_SYS(exit), SCMP_SYS(exit_group),
    SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(getrandom),
};

static const int for_working[] = {
    /* Facts about itself. */
    SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(getuid), SCMP_SYS(geteuid), SCMP_SYS(getgid),
    SCMP_SYS(getegid), SCMP_SYS(getcwd), SCMP_SYS(uname), SCMP_SYS(sysinfo),
    SCMP_SYS(clock_gettime), SCMP_SYS(clock_getres), SCMP_SYS(gettimeofday), SCMP_SYS(nanosleep),
    SCMP_SYS(clock_nanosleep),
    /* Files, as far as Landlock allows. */
    SCMP_SYS(open), SCMP_SYS(openat), SCMP_SYS(openat2), SCMP_SYS(close), SCMP_SYS(dup),
    SCMP_SYS(readv), SCMP_SYS(pread64), SCMP_SYS(writev),
    SCMP_SYS(pwrite64), SCMP_SYS(lseek), SCMP_SYS(stat), SCMP_SYS(lstat), SCMP_SYS(fstat),
    SCMP_SYS(newfstatat), SCMP_SYS(statx), SCMP_SYS(access), SCMP_SYS(faccessat),
    SCMP_SYS(faccessat2), SCMP_SYS(readlink), SCMP_SYS(readlinkat), SCMP_SYS(getdents64),
    SCMP_SYS(fsync), SCMP_SYS(fdatasync), SCMP_SYS(ftruncate), SCMP_SYS(flock), SCMP_SYS(mkdir),
    SCMP_SYS(mkdirat), SCMP_SYS(unlink), SCMP_SYS(unlinkat), SCMP_SYS(rename), SCMP_SYS(renameat),
    SCMP_SYS(renameat2), SCMP_SYS(umask), SCMP_SYS(memfd_create),
    SCMP_SYS(sync_file_range), SCMP_SYS(utimensat), SCMP_SYS(statfs),
    /* Waiting. */
    SCMP_SYS(epoll_ctl), SCMP_SYS(epoll_wait), SCMP_SYS(epoll_pwait), SCMP_SYS(epoll_pwait2),
    SCMP_SYS(poll), SCMP_SYS(ppoll), SCMP_SYS(pipe2), SCMP_SYS(eventfd2),
    /* Sockets that it was allowed to make. */
    SCMP_SYS(connect), SCMP_SYS(sendto), SCMP_SYS(sendmsg), SCMP_SYS(sendmmsg), SCMP_SYS(recvfrom),
    SCMP_SYS(recvmsg), SCMP_SYS(getsockname), SCMP_SYS(getpeername), SCMP_SYS(getsockopt),
    SCMP_SYS(setsockopt), SCMP_SYS(shutdown),
};
/* clang-format on */

/* Not F_SETOWN, by which a descriptor can signal another process. */
static const unsigned allowed_fcntls[] = {F_GETFD, F_SETFD, F_GETFL,  F_SETFL,
                                          F_GETLK, F_SETLK, F_SETLKW, F_DUPFD_CLOEXEC};
static const unsigned allowed_ioctls[] = {FIONREAD, FIONBIO};
static const unsigned allowed_families[] = {AF_INET, AF_INET6};

/* Allows a call when one argument, under a mask, has this value. */
static bool allow_if(scmp_filter_ctx filter, int call, unsigned argument, uint64_t mask,
                     uint64_t value)
{
    struct scmp_arg_cmp test = {argument, SCMP_CMP_MASKED_EQ, mask, value};
    return seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &test) == 0;
}

static bool allow_each(scmp_filter_ctx filter, int call, unsigned argument, const unsigned *values,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!allow_if(filter, call, argument, UINT32_MAX, values[i]))
            return false;
    }
    return true;
}

static bool allow_all(scmp_filter_ctx filter, const int *calls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls[i], 0) != 0)
            return false;
    }
    return true;
}

static bool add_worker_rules(scmp_filter_ctx filter)
{
    /* Threads are for name lookups. A filter cannot read clone3's flags, so glibc is sent back to
     * clone. A pair of datagram sockets could be aimed at any path, so only streams may be paired.
     */
    return allow_all(filter, for_working, COUNT_OF(for_working)) &&
           allow_if(filter, SCMP_SYS(fchmod), 1, S_ISUID | S_ISGID, 0) &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0) == 0 &&
           allow_if(filter, SCMP_SYS(clone), 0, CLONE_THREAD, CLONE_THREAD) &&
           allow_if(filter, SCMP_SYS(socketpair), 1, SOCKET_TYPE_MASK, SOCK_STREAM) &&
           allow_if(filter, SCMP_SYS(tgkill), 0, UINT32_MAX, (uint64_t)getpid()) &&
           allow_each(filter, SCMP_SYS(socket), 0, allowed_families, COUNT_OF(allowed_families)) &&
           allow_each(filter, SCMP_SYS(fcntl), 1, allowed_fcntls, COUNT_OF(allowed_fcntls)) &&
           allow_each(filter, SCMP_SYS(ioctl), 1, allowed_ioctls, COUNT_OF(allowed_ioctls));
}

static bool install(bool for_worker, struct error *error)
{
    scmp_filter_ctx filter = allocated(seccomp_init(SCMP_ACT_ERRNO(EPERM)));
    bool added = allow_all(filter, for_computing, COUNT_OF(for_computing)) &&
                 (!for_worker || add_worker_rules(filter));
    int result = added ? seccomp_load(filter) : -EINVAL;
    seccomp_release(filter);
    return result == 0 ||
           error_set(error, "cannot install the seccomp filter: %s", strerror(-result));
}

bool syscall_filter_install(struct error *error)
{
    return install(true, error);
}

bool syscall_filter_install_for_computing(struct error *error)
{
    return install(false, error);
}
