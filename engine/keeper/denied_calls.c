#include "engine/keeper/denied_calls.h"

#include "stdlib/base/file.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* clang-format off */
/* ENOSYS makes a program fall back on an older call. A filter cannot read openat2's mode. */
static const int absent[] = {
    SCMP_SYS(add_key), SCMP_SYS(keyctl), SCMP_SYS(request_key), SCMP_SYS(bpf),
    SCMP_SYS(perf_event_open), SCMP_SYS(userfaultfd), SCMP_SYS(io_uring_setup), SCMP_SYS(syslog),
    SCMP_SYS(clone3), SCMP_SYS(openat2),
};
/* clang-format on */

/* A set-user-ID file in a workspace would be one on the host too. */
enum { SYS_FCHMODAT2 = 452 };
static const struct {
    int call;
    unsigned mode_argument;
} mode_setters[] = {
    {SCMP_SYS(chmod), 1},  {SCMP_SYS(fchmod), 1}, {SCMP_SYS(fchmodat), 2},
    {SYS_FCHMODAT2, 2},    {SCMP_SYS(creat), 1},  {SCMP_SYS(open), 2},
    {SCMP_SYS(openat), 3}, {SCMP_SYS(mknod), 1},  {SCMP_SYS(mknodat), 2},
};

static bool deny_if(scmp_filter_ctx filter, int call, unsigned argument, uint64_t mask,
                    uint64_t value)
{
    struct scmp_arg_cmp test = {argument, SCMP_CMP_MASKED_EQ, mask, value};
    return seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), call, 1, &test) == 0;
}

static bool add_rules(scmp_filter_ctx filter, bool allow_user_namespaces)
{
    bool added = deny_if(filter, SCMP_SYS(socket), 0, UINT32_MAX, AF_VSOCK);
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        added &= seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), absent[i], 0) == 0;
    for (size_t i = 0; i < COUNT_OF(mode_setters); i++)
        added &=
            deny_if(filter, mode_setters[i].call, mode_setters[i].mode_argument, S_ISUID, S_ISUID);
    return added && (allow_user_namespaces ||
                     (deny_if(filter, SCMP_SYS(clone), 0, CLONE_NEWUSER, CLONE_NEWUSER) &&
                      deny_if(filter, SCMP_SYS(unshare), 0, CLONE_NEWUSER, CLONE_NEWUSER)));
}

static int compile(bool allow_user_namespaces, struct error *error)
{
    AUTO(fd_close) int fd = fd_from_bytes(STR(""), error);
    if (fd < 0)
        return -1;
    scmp_filter_ctx filter = allocated(seccomp_init(SCMP_ACT_ALLOW));
    bool compiled = add_rules(filter, allow_user_namespaces) &&
                    seccomp_export_bpf(filter, fd) == 0 && lseek(fd, 0, SEEK_SET) == 0;
    seccomp_release(filter);
    if (!compiled)
        error_format(error, 0, "cannot compile the sandbox's seccomp filter");
    return compiled ? fd_take(&fd) : -1;
}

/* The usual filter, once it is prepared. */
static struct buf prepared;

void denied_calls_prepare(void)
{
    struct error error;
    AUTO(fd_close) int fd = prepared.len ? -1 : compile(false, &error);
    if (fd >= 0 && !fd_read_all(fd, MIB, &prepared, &error))
        buf_release(&prepared);
}

int denied_calls_compile(bool allow_user_namespaces, struct error *error)
{
    return prepared.len && !allow_user_namespaces ? fd_from_bytes(buf_str(&prepared), error)
                                                  : compile(allow_user_namespaces, error);
}
