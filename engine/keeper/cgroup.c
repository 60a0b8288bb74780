#include "engine/keeper/cgroup.h"

#include "engine/os/kernel_file.h"
#include "stdlib/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"
/* A group that hands controllers down may hold no process, so the engine's move in here. */
#define ENGINE_LEAF "/ocl-engine"
#define SANDBOX_PREFIX "ocl-sandbox-"
#define CHILD_STACK_BYTES (64 * KIB)
enum { CPU_PERIOD_US = 100000, CLAIM_TRIES = 8 };

/* The path that a line such as "8:pids:/a" gives for these controllers, or empty. */
static struct str own_group(struct str memberships, const char *controllers)
{
    for (struct str line; memberships.len;) {
        struct str field;
        str_cut(memberships, '\n', &line, &memberships);
        str_cut(line, ':', &field, &line);
        str_cut(line, ':', &field, &line);
        if (str_is(field, controllers))
            return line;
    }
    return STR("");
}

static bool lists_both(struct str controllers)
{
    return str_contains(controllers, STR("memory")) && str_contains(controllers, STR("pids"));
}

static bool all_are_ours(struct arena *arena, struct str pids)
{
    for (struct str pid; pids.len;) {
        str_cut(pids, '\n', &pid, &pids);
        if (!str_starts_with(kernel_file_read(arena, "/proc/%.*s/comm", STR_ARG(pid)), STR("ocl")))
            return false;
    }
    return true;
}

/* Being able to write to it is not enough: systemd could then start no further process in the unit,
 * such as its ExecReload. It marks what it delegates; before version 251 it only gave it away. */
static bool is_delegated(struct arena *arena, const char *group)
{
    struct stat own;
    struct stat parent;
    return getxattr(group, "user.delegate", NULL, 0) > 0 ||
           getxattr(group, "trusted.delegate", NULL, 0) > 0 ||
           (stat(group, &own) == 0 && stat(arena_printf(arena, "%s/..", group).ptr, &parent) == 0 &&
            own.st_uid == geteuid() && parent.st_uid != own.st_uid);
}

/* Moves the group's processes into the leaf, and gives its subgroups the controllers. */
static bool hand_down(struct arena *arena, const char *group)
{
    struct str pids = kernel_file_read(arena, "%s/cgroup.procs", group);
    const char *leaf = arena_printf(arena, "%s" ENGINE_LEAF, group).ptr;
    if (!all_are_ours(arena, pids) || (mkdir(leaf, 0755) != 0 && errno != EEXIST))
        return false;
    for (struct str pid; pids.len;) {
        str_cut(pids, '\n', &pid, &pids);
        kernel_file_write(leaf, "cgroup.procs", "%.*s", STR_ARG(pid));
    }
    return kernel_file_write(group, "cgroup.subtree_control", "+memory +pids");
}

static bool claim(struct arena *arena, const char *group)
{
    if (access(group, W_OK) != 0)
        return false;
    if (lists_both(kernel_file_read(arena, "%s/cgroup.subtree_control", group)))
        return true;
    struct str controllers = kernel_file_read(arena, "%s/cgroup.controllers", group);
    if (!lists_both(controllers) || !is_delegated(arena, group))
        return false;
    /* A process may start or end during the move, as the keeper of the next command does. */
    for (int tries = 1; !hand_down(arena, group); tries++) {
        if (tries == CLAIM_TRIES)
            return false;
    }
    if (str_contains(controllers, STR("cpu ")))
        kernel_file_write(group, "cgroup.subtree_control", "+cpu");
    return true;
}

struct cgroup cgroup_claim(struct arena *arena, const char *root, struct str memberships)
{
    struct str group = own_group(memberships, "pids");
    if (group.len)
        return (struct cgroup){arena_printf(arena, "%s/pids%.*s", root, STR_ARG(group)), false};
    group = own_group(memberships, "");
    if (str_ends_with(group, STR(ENGINE_LEAF)))
        group.len -= strlen(ENGINE_LEAF);
    struct str path = arena_printf(arena, "%s%.*s", root, STR_ARG(group));
    return claim(arena, path.ptr) ? (struct cgroup){path, true} : (struct cgroup){0};
}

/* A keeper that was killed leaves its group behind. The kernel refuses to remove one in use. */
static void remove_abandoned(struct str parent)
{
    DIR *folder = opendir(parent.ptr);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct str name = str_from(entry->d_name);
        uint64_t keeper = 0;
        if (str_consume(&name, STR(SANDBOX_PREFIX)) && str_to_uint(name, INT32_MAX, &keeper) &&
            ((pid_t)keeper == getpid() || (kill((pid_t)keeper, 0) != 0 && errno == ESRCH)))
            unlinkat(dirfd(folder), entry->d_name, AT_REMOVEDIR);
    }
    closedir(folder);
}

struct cgroup cgroup_make(struct arena *arena, const struct sandbox_limits *limits)
{
    struct cgroup group =
        cgroup_claim(arena, CGROUP_ROOT, kernel_file_read(arena, "/proc/self/cgroup"));
    if (!group.path.len)
        return group;
    remove_abandoned(group.path);
    group.path = arena_printf(arena, "%s/" SANDBOX_PREFIX "%d", group.path.ptr, getpid());
    const char *path = group.path.ptr;
    if (mkdir(path, 0755) != 0)
        return (struct cgroup){0};
    kernel_file_write(path, "pids.max", "%u", limits->processes);
    if (!group.unified)
        return group;
    kernel_file_write(path, "memory.max", "%" PRIu64, limits->memory_bytes);
    kernel_file_write(path, "memory.swap.max", "0");
    kernel_file_write(path, "memory.oom.group", "1");
    if (limits->millicpus)
        kernel_file_write(path, "cpu.max", "%" PRIu64 " %d",
                          (uint64_t)limits->millicpus * CPU_PERIOD_US / 1000, CPU_PERIOD_US);
    return group;
}

struct arrival {
    const struct cgroup *group;
    int (*run)(void *context);
    void *context;
};

static int arrive(void *context)
{
    const struct arrival *arrival = context;
    const struct cgroup *group = arrival->group;
    if (group->path.len)
        kernel_file_write(group->path.ptr, group->unified ? "cgroup.procs" : "tasks", "0");
    return arrival->run(arrival->context);
}

/* Both ways avoid the lock, some 10 ms, that moving a whole process takes. Sharing memory saves
 * copying the engine's page tables, but the C library offers it only with the older call. */
pid_t cgroup_spawn(const struct cgroup *group, int (*run)(void *context), void *context)
{
    AUTO(fd_close) int fd = group->unified ? open(group->path.ptr, O_PATH | O_CLOEXEC) : -1;
    struct clone_args args = {
        .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = (unsigned)fd};
    pid_t pid = fd < 0 ? -1 : (pid_t)syscall(SYS_clone3, &args, sizeof args);
    if (pid == 0)
        _exit(run(context));
    if (pid > 0)
        return pid;
    char *stack = xreallocarray(NULL, CHILD_STACK_BYTES, 1);
    pid = clone(arrive, stack + CHILD_STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD,
                &(struct arrival){group, run, context});
    free(stack);
    return pid;
}

static bool counted(const struct cgroup *group, const char *file, const char *event)
{
    AUTO(arena_release) struct arena arena = {0};
    return group->path.len &&
           kernel_field(kernel_file_read(&arena, "%s/%s", group->path.ptr, file), event) > 0;
}

bool cgroup_out_of_memory(const struct cgroup *group)
{
    return group->unified && counted(group, "memory.events", "oom_kill ");
}

bool cgroup_out_of_processes(const struct cgroup *group)
{
    return counted(group, "pids.events", "max ");
}

void cgroup_remove(const struct cgroup *group)
{
    if (group->path.len)
        rmdir(group->path.ptr);
}
