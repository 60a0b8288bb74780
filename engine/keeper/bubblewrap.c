/* Runs a task under bwrap. Its options travel in an anonymous file, since they hold secrets, and
 * each source is a descriptor, which no link can redirect. */
#include "engine/keeper/child.h"
#include "engine/keeper/denied_calls.h"
#include "engine/os/exec.h"
#include "engine/os/kernel_file.h"
#include "engine/os/landlock.h"
#include "engine/os/paths.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#define USER_ID "1000"
/* git commits only for a user with a full name, on a host with a domain. */
#define HOST_NAME "sandbox.localhost"
#define PASSWD                                                                                     \
    "agent:x:" USER_ID ":" USER_ID ":Agent:/tmp:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"
#define GROUP "agent:x:" USER_ID ":\nnogroup:x:65534:\n"
#define HOSTS "127.0.0.1 localhost " HOST_NAME "\n::1 localhost\n"

enum {
    BWRAP_PROCESSES = 2, /* its monitor, and the sandbox's init */
    /* RLIMIT_NPROC lies this far above the limit, so that the keeper sees the limit passed. */
    PROCESS_MARGIN = 16,
};

struct builder {
    struct task *task;
    struct child child;
    struct buf options;
    struct mount_plan plan;
    struct error *error;
};

static void builder_release(struct builder *builder)
{
    buf_release(&builder->options);
}

static void add_options(struct builder *builder, const char *const *options)
{
    for (; *options; options++)
        buf_add(&builder->options, (struct str){*options, strlen(*options) + 1});
}

#define ADD(builder, ...) add_options(builder, (const char *const[]){__VA_ARGS__, NULL})

/* Takes the descriptor. Passes on the failure to make it. */
static bool add_descriptor(struct builder *builder, const char *option, int fd, const char *target)
{
    if (fd >= 0)
        ADD(builder, option, child_give(&builder->child, fd).ptr, target);
    return fd >= 0;
}

static bool add_file(struct builder *builder, const char *target, struct str content)
{
    return add_descriptor(builder, "--file", fd_from_bytes(content, builder->error), target);
}

static void add_isolation(struct builder *builder)
{
    const struct task *task = builder->task;
    ADD(builder, "--unshare-all", "--unshare-user", "--uid", USER_ID, "--gid", USER_ID,
        "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--hostname", HOST_NAME,
        "--clearenv", "--chdir", task->view.start.ptr);
    if (task->network)
        ADD(builder, "--share-net");
    VEC_EACH (variable, &task->env)
        ADD(builder, "--setenv", variable->name.ptr, variable->value.ptr);

    const char *size = arena_printf(task->arena, "%" PRIu64, task->limits.memory_bytes / 2 + 1).ptr;
    ADD(builder, "--proc", "/proc", "--dev", "/dev", "--size", size, "--tmpfs", "/dev/shm",
        "--size", size, "--tmpfs", "/tmp");
}

static bool add_etc(struct builder *builder)
{
    struct arena *arena = builder->task->arena;
    if (!add_file(builder, "/etc/passwd", STR(PASSWD)) ||
        !add_file(builder, "/etc/group", STR(GROUP)))
        return false;
    if (!builder->task->network)
        return add_file(builder, "/etc/hosts", STR(HOSTS));
    return add_file(builder, "/etc/hosts", kernel_file_read(arena, "/etc/hosts")) &&
           add_file(builder, "/etc/resolv.conf", kernel_file_read(arena, "/etc/resolv.conf"));
}

static bool add_mounts(struct builder *builder)
{
    const struct task *task = builder->task;
    const struct layout *layout = &task->launch->layout;
    struct mounts places = {0};
    VEC_EACH (place, &layout->system) {
        if (!str_eq(place->source, place->target) && path_inside(place->source, STR("/usr")))
            ADD(builder, "--symlink", place->source.ptr, place->target.ptr);
        else
            *VEC_PUSH(task->arena, &places) = *place;
    }
    VEC_EACH (place, &task->view.places)
        *VEC_PUSH(task->arena, &places) = *place;
    if (!mount_plan_make(layout, &places, task->arena, &builder->plan, builder->error))
        return false;
    VEC_EACH (mount, &builder->plan.mounts) {
        if (!add_descriptor(builder, mount->read_only ? "--ro-bind-fd" : "--bind-fd",
                            mount_open_source(mount, builder->error), mount->target.ptr))
            return false;
    }
    /* These two have no cap on their size. Root's files in /proc are the host's. */
    ADD(builder, "--remount-ro", "/", "--remount-ro", "/dev");
    if (!task->nests && getuid() == 0)
        ADD(builder, "--remount-ro", "/proc");
    return true;
}

/* Root owns the host's /dev/null and its like, and needs no capability to change their modes. A
 * container that forbids this has devices of its own. */
static void shield_devices(void)
{
    struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY};
    if (getuid() == 0 && unshare(CLONE_NEWNS) == 0)
        mount_setattr(AT_FDCWD, "/dev", 0, &read_only, sizeof read_only);
}

/* Gives bwrap one end of a new pipe. Returns the other, or -1. */
static int add_pipe(struct builder *builder, const char *option, enum pipe_flags direction)
{
    int ours = -1;
    int theirs = -1;
    if (pipe_open(&ours, &theirs, direction, builder->error))
        add_descriptor(builder, option, theirs, NULL);
    return ours;
}

static bool start(struct builder *builder, struct str bwrap)
{
    struct child *child = &builder->child;
    struct arena *arena = builder->task->arena;
    int options = fd_from_bytes(buf_str(&builder->options), builder->error);
    if (options < 0)
        return false;
    const struct str lead[] = {bwrap, STR("--args"), child_give(child, options), STR("--")};
    for (size_t i = 0; i < COUNT_OF(lead); i++)
        strs_push(arena, &child->argv, lead[i]);
    VEC_EACH (argument, &builder->task->argv)
        strs_push(arena, &child->argv, *argument);
    child->overhead = BWRAP_PROCESSES;
    child->plan = &builder->plan;
    return child_start(child, builder->error);
}

/* Set any earlier, the limit would count all the user's processes, not those of the new user
 * namespace. bwrap names its child in a first line, and writes that in pieces. */
static void cap_processes(const struct child *child, int status)
{
    AUTO(buf_release) struct buf line = {0};
    for (ssize_t got; !str_contains(buf_str(&line), STR("\n")); buf_advance(&line, (size_t)got)) {
        got = read(status, buf_reserve(&line, KIB), KIB);
        if (got <= 0)
            return;
    }
    struct error error;
    AUTO(json_release) struct json_object *report = json_parse_object(buf_str(&line), &error);
    pid_t init = (pid_t)json_get_int(report, "child-pid", -1);
    rlim_t most = (rlim_t)child->limits.processes + PROCESS_MARGIN;
    prlimit(init, RLIMIT_NPROC, &(struct rlimit){most, most}, NULL);
}

/* bwrap reports an exit code only for a program that it came to run. */
static bool program_ran(int status)
{
    AUTO(buf_release) struct buf rest = {0};
    struct error error;
    return fd_read_all(status, MIB, &rest, &error) &&
           str_contains(buf_str(&rest), STR("exit-code"));
}

static const char *remedy(struct arena *arena)
{
    if (getuid() != 0 &&
        str_is(kernel_file_read(arena, "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"),
               "1\n"))
        return "AppArmor restricts user namespaces on this host; give bwrap a profile that has the "
               "rule \"userns,\", as doc/sandboxes.md shows";
    if (str_is(kernel_file_read(arena, "/proc/sys/user/max_user_namespaces"), "0\n"))
        return "user namespaces are turned off; raise the sysctl user.max_user_namespaces";
    if (str_is(kernel_file_read(arena, "/proc/sys/kernel/unprivileged_userns_clone"), "0\n"))
        return "user namespaces are turned off; set the sysctl kernel.unprivileged_userns_clone to "
               "1";
    return "it needs bubblewrap 0.8 or later and user namespaces, which containers often forbid; "
           "`ocl-engine doctor` checks the host";
}

bool bubblewrap_run(struct task *task, struct process_result *result)
{
    struct error *error = &result->cause;
    struct str bwrap =
        path_find_program(task->arena, task->launch->layout.search_path, STR("bwrap"));
    if (!bwrap.len)
        return error_set(error, "nothing ran, because bwrap is not on the engine's PATH; install "
                                "the bubblewrap package");
    shield_devices();
    if (task->network)
        landlock_close_abstract_sockets();

    AUTO(builder_release)
    struct builder builder = {.task = task, .child = child_for(task), .error = error};
    add_isolation(&builder);
    AUTO(fd_close) int status = add_pipe(&builder, "--json-status-fd", PIPE_WE_READ);
    AUTO(fd_close) int gate = add_pipe(&builder, "--block-fd", PIPE_WE_WRITE);
    if (status < 0 || gate < 0 || !add_etc(&builder) || !add_mounts(&builder) ||
        !add_descriptor(&builder, "--seccomp", denied_calls_compile(task->nests, error), NULL) ||
        !start(&builder, bwrap))
        return false;
    cap_processes(&builder.child, status);
    fd_close(&gate);
    child_watch(&builder.child, result);
    return result->ending != PROCESS_EXITED || program_ran(status) ||
           error_set(error, "nothing ran, because bubblewrap could not set up the sandbox: %s",
                     remedy(task->arena));
}
