#include "engine/keeper/container.h"

#include "engine/os/paths.h"
#include "stdlib/base/file.h"
#include "stdlib/base/hash.h"
#include "stdlib/base/json_writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GUEST_IDLE_MINUTES = 10, MINUTES_PER_HOUR = 60, MINUTES_PER_DAY = 1440 };

#define GUEST_LABEL "ocl-engine.guest"

/* The first process. Its arguments are the limits on idleness and age, in minutes; 0 is none. */
static const char first_process[] = "most_idle=$1 most_age=$2 idle=0 age=0\n"
                                    "trap idle=0 USR1; trap exit TERM\n"
                                    "while :; do\n"
                                    "  sleep 60 & while kill -0 $! 2>/dev/null; do wait; done\n"
                                    "  idle=$((idle + 1)) age=$((age + 1))\n"
                                    "  set -- /proc/[0-9]*; [ $# = 1 ] || idle=0\n"
                                    "  [ $most_idle = 0 ] || [ $idle -le $most_idle ] || exit\n"
                                    "  [ $most_age = 0 ] || [ $age -lt $most_age ] || exit\n"
                                    "done";

static void put_entrypoint(struct buf *out, const struct task *task)
{
    const struct docker_settings *docker = &task->launch->manifest.sandbox.docker;
    uint64_t idle =
        task->caller.trusted ? (uint64_t)docker->idle_hours * MINUTES_PER_HOUR : GUEST_IDLE_MINUTES;
    json_open_array(out, "Entrypoint");
    json_put_raw(out, NULL, STR("\"/bin/sh\",\"-c\""));
    json_put_str(out, NULL, str_from(first_process));
    json_put_raw(out, NULL,
                 arena_printf(task->arena, "\"sh\",\"%" PRIu64 "\",\"%" PRIu64 "\"", idle,
                              (uint64_t)docker->max_age_days * MINUTES_PER_DAY));
    json_close_array(out);
    json_put_raw(out, "Cmd", STR("[]"));
}

static void put_mounts(struct buf *out, const struct container *container)
{
    json_open_array(out, "Mounts");
    VEC_EACH (mount, &container->plan.mounts) {
        json_open_object(out, NULL);
        json_put_str(out, "Type", STR("bind"));
        json_put_str(out, "Source", mount->source);
        json_put_str(out, "Target", mount->target);
        json_put_bool(out, "ReadOnly", mount->read_only);
        json_close_object(out);
    }
    json_close_array(out);
    json_open_object(out, "Tmpfs");
    VEC_EACH (entry, &container->task->launch->manifest.sandbox.docker.tmpfs) {
        struct str target;
        struct str options;
        str_cut(*entry, ':', &target, &options);
        json_put_key(out, target);
        json_put_str(out, NULL, str_or(options, STR("rw,exec,mode=1777")));
    }
    json_close_object(out);
}

static void put_limits(struct buf *out, const struct sandbox *sandbox)
{
    json_put_int(out, "Memory", (int64_t)sandbox->limits.memory_bytes);
    json_put_int(out, "MemorySwap", (int64_t)sandbox->limits.memory_bytes);
    json_put_int(out, "PidsLimit", sandbox->limits.processes);
    json_put_int(out, "NanoCpus", (int64_t)sandbox->limits.millicpus * 1000000);
    json_open_array(out, "Ulimits");
    VEC_EACH (limit, &sandbox->docker.ulimits) {
        json_open_object(out, NULL);
        json_put_str(out, "Name", limit->name);
        json_put_int(out, "Soft", (int64_t)limit->soft);
        json_put_int(out, "Hard", (int64_t)limit->hard);
        json_close_object(out);
    }
    json_close_array(out);
}

static bool put_security(struct buf *out, const struct task *task, struct error *error)
{
    const struct docker_settings *docker = &task->launch->manifest.sandbox.docker;
    json_put_bool(out, "ReadonlyRootfs", docker->read_only_root);
    json_put_strs(out, "CapDrop", &docker->cap_drop);
    json_open_array(out, "SecurityOpt");
    json_put_str(out, NULL, STR("no-new-privileges"));
    if (docker->apparmor_profile.len)
        json_put_str(out, NULL,
                     arena_printf(task->arena, "apparmor=%s", docker->apparmor_profile.ptr));
    if (docker->seccomp_profile.len) {
        /* The API takes the profile itself, not its path. */
        AUTO(buf_release) struct buf option = {0};
        buf_add(&option, STR("seccomp="));
        if (!file_read(
                roots_resolve(&task->launch->roots, task->arena, docker->seccomp_profile).ptr, MIB,
                &option, error))
            return false;
        json_put_str(out, NULL, buf_str(&option));
    }
    json_close_array(out);
    return true;
}

static struct str owner_of(const struct task *task)
{
    const struct manifest *manifest = &task->launch->manifest;
    enum sandbox_scope scope = manifest->sandbox.scope;
    if (task->view.shared_container)
        return arena_printf(task->arena, "shared %s", manifest->sandbox.shared.ptr);
    if (!task->caller.trusted || scope == SANDBOX_PER_SESSION)
        return arena_printf(task->arena, "session %s",
                            digest_name(task->arena, task->caller.session).ptr);
    return scope == SANDBOX_SHARED ? STR("all")
                                   : arena_printf(task->arena, "agent %s", manifest->id.ptr);
}

/* The same for all guests of one engine. */
static struct str guest_mark(const struct task *task)
{
    return digest_name(task->arena, task->launch->layout.state_root);
}

static bool put_settings(struct buf *out, const struct container *container)
{
    const struct task *task = container->task;
    const struct sandbox *sandbox = &task->launch->manifest.sandbox;
    json_put_str(out, "Image", sandbox->docker.image);
    json_put_str(out, "WorkingDir", task->view.start);
    put_entrypoint(out, task);
    json_open_object(out, "Labels");
    json_put_str(out, "ocl-engine.state", task->launch->layout.state_root);
    json_put_str(out, "ocl-engine.owner", owner_of(task));
    if (!task->caller.trusted)
        json_put_str(out, GUEST_LABEL, guest_mark(task));
    json_close_object(out);
    json_open_object(out, "HostConfig");
    json_put_bool(out, "AutoRemove", true);
    json_put_str(out, "NetworkMode", sandbox->docker.network);
    json_put_strs(out, "Dns", &sandbox->docker.dns);
    json_put_strs(out, "ExtraHosts", &sandbox->docker.extra_hosts);
    put_mounts(out, container);
    put_limits(out, sandbox);
    bool complete = put_security(out, task, container->docker->error);
    json_close_object(out);
    return complete;
}

static struct mounts places_of(const struct task *task)
{
    if (!task->view.shared_container)
        return task->view.places;
    struct mounts places = {0};
    *VEC_PUSH(task->arena, &places) = *places_find(&task->view.places, STR(SHARED_TARGET));
    VEC_EACH (mount, &task->launch->layout.mounts)
        *VEC_PUSH(task->arena, &places) = *mount;
    return places;
}

bool container_describe(struct container *container, const struct task *task, struct docker *docker)
{
    *container = (struct container){.task = task, .docker = docker};
    const struct docker_settings *settings = &task->launch->manifest.sandbox.docker;
    struct mounts places = places_of(task);
    AUTO(buf_release) struct buf text = {0};
    if (!mount_plan_make(&task->launch->layout, &places, task->arena, &container->plan,
                         docker->error) ||
        !put_settings(&text, container))
        return false;
    container->settings = arena_copy(task->arena, buf_str(&text));

    /* A folder that was replaced needs a new container, since the old one shows the old folder. */
    buf_printf(&text, " %" PRIu64 " %.*s %.*s", container->plan.covered, STR_ARG(settings->user),
               STR_ARG(settings->setup_command));
    VEC_EACH (mount, &container->plan.mounts) {
        AUTO(fd_close) int fd = mount_open_source(mount, docker->error);
        struct statx status;
        if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status) != 0)
            return false;
        buf_printf(&text, " %llu.%u", status.stx_ino, status.stx_btime.tv_nsec);
    }
    container->name =
        arena_printf(task->arena, "ocl-%s", digest_name(task->arena, buf_str(&text)).ptr);
    return true;
}

/* Each lock is one byte of a file, at a place that follows from its purpose and a name. */
enum purpose { MAKING, USING, COUNTING_GUESTS };

static int lock(const struct container *container, enum purpose purpose, struct str name,
                short type, int command)
{
    const struct task *task = container->task;
    struct str path =
        path_join(task->arena, task->launch->layout.state_root, STR("containers.lock"));
    struct flock byte = {
        .l_type = type, .l_start = (off_t)(hash_str(name, purpose) >> 2), .l_len = 1};
    AUTO(fd_close) int fd = open(path.ptr, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && fcntl(fd, command, &byte) == 0)
        return fd_take(&fd);
    error_from_errno(container->docker->error, "cannot lock %s", path.ptr);
    return -1;
}

int container_lock(const struct container *container)
{
    return lock(container, MAKING, container->name, F_WRLCK, F_OFD_SETLKW);
}

int container_use(const struct container *container)
{
    return lock(container, USING, container->name, F_RDLCK, F_OFD_SETLKW);
}

static void remove_named(struct docker *docker, struct str name)
{
    struct error kept = *docker->error;
    docker_call(docker, "DELETE", STR(""), "/containers/%s?force=true&v=true", name.ptr);
    *docker->error = kept;
}

void container_remove(const struct container *container)
{
    remove_named(container->docker, container->name);
}

static int by_age(const void *a, const void *b)
{
    int64_t first = json_get_int(*(struct json_object *const *)a, "Created", 0);
    int64_t second = json_get_int(*(struct json_object *const *)b, "Created", 0);
    return (first > second) - (first < second);
}

static bool make_room_for_guest(const struct container *container)
{
    struct docker *docker = container->docker;
    /* The filter is {"label":["NAME=VALUE"]}. */
    if (docker_call(docker, "GET", STR(""),
                    "/containers/json?filters=%%7B%%22label%%22:%%5B%%22" GUEST_LABEL
                    "%%3D%s%%22%%5D%%7D",
                    guest_mark(container->task).ptr) != DOCKER_OK)
        return false;
    AUTO(json_release) struct json_object *running = json_object_get(docker->json);
    size_t most = container->task->launch->limits.guest_containers;
    size_t count = json_count(running);
    if (count >= most)
        json_object_array_sort(running, by_age);
    for (size_t i = 0; i < json_count(running) && count >= most; i++) {
        struct str name = json_str(json_at(json_get(json_at(running, i), "Names"), 0));
        str_consume(&name, STR("/"));
        AUTO(fd_close) int unused = lock(container, USING, name, F_WRLCK, F_OFD_SETLK);
        if (unused >= 0) {
            remove_named(docker, name);
            count--;
        }
    }
    return count < most ||
           error_set(docker->error, "all containers for guests are in use"
                                    " (gateway.limits.guest_containers); try again later");
}

/* What it writes must belong to the engine's user, who is root to a daemon that is rootless. */
static struct str default_user(struct docker *docker)
{
    docker_call(docker, "GET", STR(""), "/info");
    if (str_contains(json_text(json_get(docker->json, "SecurityOptions")), STR("name=rootless")))
        return STR("0:0");
    return arena_printf(docker->arena, "%u:%u", getuid(), getgid());
}

/* The daemon takes paths, not descriptors. So that no link was swapped in while it looked, this
 * must be the same before and after: it changes if any folder on the way from the workspace to a
 * source that a model could move is renamed. The guards' own mounts cannot be moved. */
static uint64_t movable_sources(const struct container *container)
{
    const struct task *task = container->task;
    uint64_t state = 0;
    VEC_EACH (place, &container->plan.places) {
        for (struct str path = place->source; path_inside(path, task->launch->layout.workspace);
             path = arena_copy(task->arena, path_folder(path))) {
            struct stat status = {0};
            lstat(path.ptr, &status);
            state = hash_str((struct str){(const char *)&status.st_ctim, sizeof status.st_ctim},
                             state ^ status.st_ino);
        }
    }
    return state;
}

static bool sources_are_exact(const struct container *container)
{
    VEC_EACH (mount, &container->plan.mounts) {
        AUTO(fd_close) int fd = mount_open_source(mount, container->docker->error);
        if (fd < 0)
            return false;
    }
    return true;
}

static bool create(const struct container *container)
{
    struct docker *docker = container->docker;
    const struct docker_settings *settings = &container->task->launch->manifest.sandbox.docker;
    AUTO(buf_release) struct buf body = {0};
    json_open_object(&body, NULL);
    json_put_raw(&body, NULL, container->settings);
    json_put_str(&body, "User", settings->user.len ? settings->user : default_user(docker));
    json_close_object(&body);
    for (bool pulled = false;; pulled = true) {
        long status = docker_call(docker, "POST", buf_str(&body), "/containers/create?name=%s",
                                  container->name.ptr);
        if (status != DOCKER_NOT_FOUND || pulled)
            return status == DOCKER_CREATED;
        if (!docker_pull(docker, settings->image, container->task->control))
            return false;
    }
}

static bool start(const struct container *container)
{
    uint64_t before = movable_sources(container);
    if (!sources_are_exact(container))
        return false;
    long status = docker_call(container->docker, "POST", STR(""), "/containers/%s/start",
                              container->name.ptr);
    return (status == DOCKER_NO_CONTENT || status == DOCKER_NOT_MODIFIED) &&
           (movable_sources(container) == before ||
            error_set(container->docker->error,
                      "a folder changed while it was being mounted; try again"));
}

bool container_make(const struct container *container)
{
    container_remove(container);
    AUTO(fd_close) int counting = -1;
    if (!container->task->caller.trusted) {
        counting = lock(container, COUNTING_GUESTS, STR(""), F_WRLCK, F_OFD_SETLKW);
        if (counting < 0 || !make_room_for_guest(container))
            return false;
    }
    if (!create(container))
        return false;
    if (start(container))
        return true;
    container_remove(container);
    return false;
}
