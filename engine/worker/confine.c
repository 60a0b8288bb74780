#include "engine/worker/confine.h"

#include "engine/worker/landlock.h"
#include "engine/worker/syscall_filter.h"
#include "stdlib/base/file.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What name lookups, TLS and time zones read. Those that a system lacks are passed over. */
static const char *const system_paths[] = {
    "/dev/urandom",
    "/etc/ca-certificates",
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/resolv.conf",
    "/etc/ssl/certs",
    "/lib",
    "/lib64",
    "/run/systemd/resolve",
    "/usr/lib",
    "/usr/local/share/ca-certificates",
    "/usr/share/ca-certificates",
    "/usr/share/zoneinfo",
};

static bool restrict_files(const struct worker *worker, struct error *error)
{
    AUTO(landlock_release) struct landlock rules = {.fd = -1};
    if (!landlock_begin(&rules, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(system_paths); i++)
        landlock_allow_if_present(&rules, system_paths[i]);
    landlock_allow_if_present(&rules, getenv("SSL_CERT_FILE"));
    landlock_allow_if_present(&rules, getenv("SSL_CERT_DIR"));
    return landlock_allow(&rules, worker->state_dir.ptr, LANDLOCK_WRITABLE, error) &&
           landlock_allow(&rules, worker->workspace.ptr, LANDLOCK_READ_ONLY, error) &&
           landlock_enforce(&rules, error);
}

/* Root keeps only its way past file modes, since a workspace may belong to another user. */
static bool drop_capabilities(struct error *error)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
    struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {0};
    if (syscall(SYS_capget, &header, held) == 0)
        kept[0].effective = kept[0].permitted = held[0].effective & (1U << CAP_DAC_OVERRIDE);
    return (syscall(SYS_capset, &header, kept) == 0 &&
            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) ||
           error_errno(error, "cannot drop privileges");
}

bool confine_worker(const struct worker *worker, struct error *error)
{
    return drop_capabilities(error) &&
           (worker->launch.without_landlock || restrict_files(worker, error)) &&
           syscall_filter_install(error);
}
