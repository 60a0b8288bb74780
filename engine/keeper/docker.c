/* Runs a command in a container. The API cannot kill an exec, so a wrapper says which session it
 * leads, and a second exec kills that. */
#include "engine/keeper/container.h"
#include "engine/keeper/docker_frames.h"
#include "engine/os/clock.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_writer.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define READ_BYTES (64 * KIB)
#define SETUP_OUTPUT_SHOWN 300

enum {
    CHECK_MS = 50,
    STATUS_POLL_MS = 10,
    KILL_MS = 10000,
    SETUP_MS = 900000,
};

/* A shell function that kills the rest of session $1. If no other exec runs (their parent is 0), it
 * also kills what has left its session. It forks nothing, so it works at the limit on processes. */
#define SWEEP                                                                                      \
    "sweep() { for round in 1 2 3 4 5 6 7 8; do own= strays= busy=\n"                              \
    "  for p in /proc/[0-9]*; do\n"                                                                \
    "    read -r s <$p/stat && set -- $1 ${s##*) } && p=${p#/proc/} || continue\n"                 \
    "    if [ $p = $$ ] || [ $2 = Z ] || [ $5 = 1 ] || [ $p = 1 ]; then :\n"                       \
    "    elif [ $5 = $1 ]; then own=\"$own $p\"\n"                                                 \
    "    elif [ $3 = 0 ]; then busy=1; else strays=\"$strays $p\"; fi\n"                           \
    "  done\n"                                                                                     \
    "  [ $busy ] || own=$own$strays; [ \"$own\" ] || break; kill -9 $own\n"                        \
    "done 2>/dev/null; }\n"

static const char wrapper[] =
    SWEEP "echo $$; " CONTAINER_TOUCH "\n"
          "if command -v bash >/dev/null; then bash --norc -c \"$1\"; else sh -c \"$1\"; fi\n"
          "status=$?; sweep $$; exit $status";
static const char killer[] = SWEEP "kill -9 -$1; sweep $1; exit 0";

struct exec {
    const struct container *container;
    struct fds stdio; /* borrowed; output goes to kept where one is -1 */
    int cancel;       /* or -1 */
    struct quota quota;
    struct str id;
    int socket;
    struct buf input; /* read, and not yet sent */
    struct docker_frames frames;
    struct buf kept;
};

static struct exec exec_for(const struct container *container)
{
    return (struct exec){
        .container = container, .stdio = {{-1, -1, -1}, 3}, .cancel = -1, .socket = -1};
}

static void exec_release(struct exec *exec)
{
    fd_close(&exec->socket);
    buf_release(&exec->input);
    buf_release(&exec->kept);
}

/* Fails unless the container runs. */
static bool exec_create(struct exec *exec, const char *script, struct str argument,
                        const struct strs *env)
{
    struct docker *docker = exec->container->docker;
    AUTO(buf_release) struct buf body = {0};
    json_open_object(&body, NULL);
    json_put_raw(&body, NULL, STR("\"AttachStdout\":true,\"AttachStderr\":true,\"Tty\":false"));
    json_put_bool(&body, "AttachStdin", exec->stdio.items[STDIN_FILENO] >= 0);
    json_put_strs(&body, "Env", env);
    struct str words[] = {STR("/bin/sh"), STR("-c"), str_from(script), STR("sh"), argument};
    json_put_strs(&body, "Cmd", &(struct strs){words, COUNT_OF(words), 0});
    json_close_object(&body);
    if (docker_call(docker, "POST", buf_str(&body), "/containers/%s/exec",
                    exec->container->name.ptr) != DOCKER_CREATED)
        return false;
    exec->id = arena_copy(docker->arena, json_get_str(docker->json, "Id"));
    return true;
}

static void deliver(struct exec *exec, struct docker_output output)
{
    struct error reader_gone;
    int *fd = &exec->stdio.items[output.stream];
    if (*fd < 0)
        buf_add(&exec->kept, output.bytes);
    else if (!fd_write_all(*fd, output.bytes, &reader_gone))
        *fd = -1;
    if (exec->kept.len > SETUP_OUTPUT_SHOWN)
        buf_drop(&exec->kept, exec->kept.len - SETUP_OUTPUT_SHOWN);
}

/* False at the end of the stream. */
static bool receive(struct exec *exec)
{
    char bytes[READ_BYTES];
    ssize_t got = read(exec->socket, bytes, sizeof bytes);
    if (got <= 0)
        return false;
    for (struct str received = {bytes, (size_t)got}; received.len;)
        deliver(exec, docker_frames_take(&exec->frames, &received));
    return true;
}

static void take_input(struct exec *exec)
{
    int *fd = &exec->stdio.items[STDIN_FILENO];
    ssize_t got = read(*fd, buf_reserve(&exec->input, READ_BYTES), READ_BYTES);
    if (got > 0) {
        buf_advance(&exec->input, (size_t)got);
    } else {
        shutdown(exec->socket, SHUT_WR);
        *fd = -1;
    }
}

static void send_input(struct exec *exec)
{
    ssize_t sent =
        send(exec->socket, exec->input.data, exec->input.len, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0 || errno != EAGAIN)
        buf_drop(&exec->input, sent >= 0 ? (size_t)sent : exec->input.len);
}

/* The stream has no exit status, and may end a moment before the exec does. */
static bool has_exited(const struct exec *exec, int *status)
{
    struct docker *docker = exec->container->docker;
    long answer = docker_call(docker, "GET", STR(""), "/exec/%s/json", exec->id.ptr);
    *status = answer == DOCKER_OK ? (int)json_get_int(docker->json, "ExitCode", -1) : -1;
    return !json_get_bool(docker->json, "Running");
}

static enum process_ending relay(struct exec *exec, uint32_t timeout_ms, int *status)
{
    enum { SOCKET, INPUT, CANCEL };
    int64_t deadline = timeout_ms ? clock_steady_ms() + timeout_ms : INT64_MAX;
    int64_t give_up = INT64_MAX;
    for (;;) {
        struct pollfd watched[] = {
            [SOCKET] = {exec->socket, (short)(POLLIN | (exec->input.len ? POLLOUT : 0)), 0},
            [INPUT] = {exec->input.len || exec->socket < 0 ? -1 : exec->stdio.items[STDIN_FILENO],
                       POLLIN, 0},
            [CANCEL] = {exec->cancel, POLLIN, 0},
        };
        poll(watched, COUNT_OF(watched), exec->socket < 0 ? STATUS_POLL_MS : CHECK_MS);
        if (watched[INPUT].revents)
            take_input(exec);
        if (watched[SOCKET].revents & POLLOUT)
            send_input(exec);
        if (watched[SOCKET].revents & ~POLLOUT && !receive(exec))
            fd_close(&exec->socket);
        if (exec->socket < 0 && has_exited(exec, status))
            return PROCESS_EXITED;
        /* What is to be killed gets a moment to say which session it leads. */
        if (watched[CANCEL].revents) {
            exec->cancel = -1;
            give_up = clock_steady_ms() + KILL_MS;
        }
        if (give_up < INT64_MAX && (exec->frames.knows_session || clock_steady_ms() > give_up))
            return PROCESS_STOPPED;
        if (clock_steady_ms() - (exec->frames.knows_session ? 0 : KILL_MS) >= deadline)
            return PROCESS_OUT_OF_TIME;
        if (exec->cancel >= 0 && !mount_plan_holds(&exec->container->plan))
            return PROCESS_STOPPED;
        if (!quota_holds(&exec->quota))
            return PROCESS_OUT_OF_ROOM;
    }
}

static bool exec_run(struct exec *exec, uint32_t timeout_ms, struct process_result *result)
{
    exec->socket = docker_attach(exec->container->docker, exec->id);
    if (exec->socket < 0)
        return false;
    result->ending = relay(exec, timeout_ms, &result->status);
    fd_close(&exec->socket);
    return true;
}

static bool succeeds(struct exec *exec, uint32_t timeout_ms)
{
    struct process_result result = {0};
    return exec_run(exec, timeout_ms, &result) && result.ending == PROCESS_EXITED && !result.status;
}

/* If the container is too full to run even this, it goes as a whole. */
static void kill_session(const struct exec *victim)
{
    AUTO(exec_release) struct exec exec = exec_for(victim->container);
    struct str session = {victim->frames.line, victim->frames.line_len};
    if (victim->frames.session <= 1 || !mount_plan_holds(&victim->container->plan) ||
        !exec_create(&exec, killer, session, &(struct strs){0}) || !succeeds(&exec, KILL_MS))
        container_remove(victim->container);
}

static bool set_up(const struct container *container)
{
    const struct task *task = container->task;
    struct str command = task->launch->manifest.sandbox.docker.setup_command;
    if (!command.len)
        return true;
    struct strs env = {0};
    VEC_EACH (variable, &task->launch->layout.shell.env)
        strs_push(task->arena, &env,
                  arena_printf(task->arena, "%s=%s", variable->name.ptr, variable->value.ptr));
    AUTO(exec_release) struct exec exec = exec_for(container);
    exec.cancel = task->control;
    if (exec_create(&exec, wrapper, command, &env) && succeeds(&exec, SETUP_MS))
        return true;
    container_remove(container);
    return error_set(container->docker->error, "the container's setupCommand failed: %s",
                     buf_str(&exec.kept).ptr);
}

static bool create_in_container(struct exec *exec, const struct task *task)
{
    struct strs env = task_environment(task);
    AUTO(fd_close) int lock = container_lock(exec->container);
    return lock >= 0 && (exec_create(exec, wrapper, task->command, &env) ||
                         (container_make(exec->container) && set_up(exec->container) &&
                          exec_create(exec, wrapper, task->command, &env)));
}

bool docker_run(struct task *task, struct process_result *result)
{
    struct error *error = &result->cause;
    AUTO(docker_release) struct docker docker = {0};
    struct container container = {0};
    AUTO(exec_release) struct exec exec = exec_for(&container);
    exec.stdio = task->own;
    exec.quota = task->quota;
    exec.cancel = task->control;
    AUTO(fd_close) int use = -1;
    if (docker_connect(&docker, task->launch->layout.docker_host, task->arena, error) &&
        container_describe(&container, task, &docker))
        use = container_use(&container);
    if (use < 0 || !create_in_container(&exec, task) ||
        !exec_run(&exec, task->limits.timeout_ms, result))
        return error_wrap(error, "nothing ran");
    if (result->ending != PROCESS_EXITED) {
        kill_session(&exec);
        task_stopped(task, result->ending, result);
    } else if (result->status < 0) {
        result->ending = PROCESS_STOPPED;
        error_format(error, 0, "its container ended while it ran");
    } else if (result->status > EXIT_SIGNAL_BASE) {
        kill_session(&exec); /* the wrapper itself may have been killed, before it could sweep */
    }
    return true;
}
