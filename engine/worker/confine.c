#include "engine/worker/confine.h"

#include "engine/os/landlock.h"
#include "engine/os/paths.h"
#include "engine/sandbox/syscall_filter.h"
#include "engine/sandbox/view.h"
#include "engine/worker/hidden_paths.h"
#include "stdlib/base/file.h"

#include <fcntl.h>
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

/* Every folder that any of its turns may see, or that holds its state. */
static struct mounts own_folders(const struct worker *worker, struct arena *arena)
{
    const struct launch *launch = &worker->launch;
    const struct layout *layout = &launch->layout;
    const struct sandbox *sandbox = &launch->manifest.sandbox;
    bool read_only =
        sandbox->mode == SANDBOX_ALL && sandbox->workspace_access != WORKSPACE_READ_WRITE;
    struct mounts folders = {0};
    *VEC_PUSH(arena, &folders) = (struct mount){.source = worker->state_dir};
    *VEC_PUSH(arena, &folders) =
        (struct mount){.source = worker->workspace, .read_only = read_only};
    *VEC_PUSH(arena, &folders) = (struct mount){.source = layout->files};
    *VEC_PUSH(arena, &folders) = (struct mount){.source = layout->scratch};
    *VEC_PUSH(arena, &folders) = (struct mount){.source = layout->shared};
    VEC_EACH (folder, &layout->skill_folders) {
        AUTO(fd_close) int fd = view_open_shown(layout, *folder);
        if (fd >= 0)
            *VEC_PUSH(arena, &folders) = (struct mount){.source = *folder, .read_only = true};
    }
    VEC_EACH (mount, &layout->mounts)
        *VEC_PUSH(arena, &folders) = *mount;
    return folders;
}

static bool restrict_files(const struct mounts *folders, struct error *error)
{
    AUTO(landlock_release) struct landlock rules = {.fd = -1};
    if (!landlock_begin(&rules, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(system_paths); i++)
        landlock_allow_if_present(&rules, system_paths[i]);
    landlock_allow_if_present(&rules, getenv("SSL_CERT_FILE"));
    landlock_allow_if_present(&rules, getenv("SSL_CERT_DIR"));
    VEC_EACH (folder, folders) {
        AUTO(fd_close) int fd = path_open_exact(folder->source.ptr, O_PATH, 0);
        if (fd >= 0 &&
            !landlock_allow(&rules, fd, folder->read_only ? LANDLOCK_READ_ONLY : LANDLOCK_WRITABLE))
            return error_errno(error, "cannot allow %s", folder->source.ptr);
    }
    return landlock_enforce(&rules, error);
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
    const struct launch *launch = &worker->launch;
    AUTO(arena_release) struct arena arena = {0};
    struct mounts folders = own_folders(worker, &arena);
    return hide_guarded_paths(launch, &folders, error) && drop_capabilities(error) &&
           (launch->without_landlock || restrict_files(&folders, error)) &&
           syscall_filter_install(error);
}
