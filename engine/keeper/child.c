#include "engine/keeper/child.h"

#include "engine/keeper/family.h"
#include "engine/os/clock.h"
#include "engine/os/exec.h"
#include "engine/sandbox/syscall_filter.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILTER_INPUT_MAX (256 * MIB)

enum {
    CHECK_MS = 20,
    SERVER_CHECK_MS = 200, /* for what has no time limit, and is mostly idle */
    EXIT_CANNOT_RUN = 126,
    USUAL_OPEN_FILES = 1024, /* the engine has raised its own, which select() cannot bear */
};

struct child child_for(struct task *task)
{
    struct child child = {.task = task, .cwd = STR("/")};
    for (size_t i = 0; i < task->own.count; i++)
        *VEC_PUSH(task->arena, &child.fds) = fd_take(&task->own.items[i]);
    return child;
}

struct str child_give(struct child *child, int fd)
{
    *VEC_PUSH(child->task->arena, &child->fds) = fd;
    return arena_printf(child->task->arena, "%u", child->fds.count - 1);
}

static void forget_engine_settings(size_t open_files)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    struct rlimit files;
    rlim_t most = size_max(USUAL_OPEN_FILES, 2 * open_files);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur > most)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, files.rlim_max});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static int run_filter(filter_function *filter)
{
    struct buf input = {0};
    struct buf output = {0};
    struct error error;
    if (syscall_filter_install_for_computing(&error) &&
        fd_read_all(STDIN_FILENO, FILTER_INPUT_MAX, &input, &error) &&
        filter(buf_str(&input), &output, &error) &&
        fd_write_all(STDOUT_FILENO, buf_str(&output), &error))
        return EXIT_SUCCESS;
    /* Not dprintf(), which first seeks, and a filter may not. */
    struct error unheard;
    return fd_write_all(STDERR_FILENO, str_from(error.message), &unheard) ? EXIT_FAILURE
                                                                          : EXIT_CANNOT_RUN;
}

static int become(void *context)
{
    const struct child *child = context;
    struct arena *arena = child->task->arena;
    int *fds = ARENA_ARRAY(arena, int, child->fds.count);
    for (size_t i = 0; i < child->fds.count; i++)
        fds[i] = child->fds.items[i] < 0 ? open("/dev/null", O_RDWR) : child->fds.items[i];
    /* bwrap starts a session itself, and the scheduler makes each new one wait its turn. */
    bool on_host = child->task->view.runtime == RUNTIME_NONE;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || (on_host ? setsid() : setpgid(0, 0)) < 0 ||
        !fds_arrange(fds, child->fds.count, STDIN_FILENO))
        return EXIT_CANNOT_RUN;
    forget_engine_settings(child->fds.count);
    if (child->task->filter)
        return run_filter(child->task->filter);
    const char *program = child->argv.items[0].ptr;
    if (chdir(child->cwd.ptr) == 0)
        execve(program, argv_make(arena, &child->argv), argv_make(arena, &child->env));
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", program, strerror(errno));
    return EXIT_CANNOT_RUN;
}

/* A filter runs no program, so it needs memory of its own. */
static pid_t spawn(struct child *child)
{
    if (!child->task->filter) {
        child->task->cgroup = cgroup_make(child->task->arena, &child->limits);
        return cgroup_spawn(&child->task->cgroup, become, child);
    }
    pid_t pid = fork();
    if (pid == 0)
        _exit(become(child));
    return pid;
}

bool child_start(struct child *child, struct error *error)
{
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || access("/proc/thread-self/children", R_OK) != 0)
        return error_errno(error, "the kernel cannot list a process's children, without which no "
                                  "limit would hold (it needs CONFIG_PROC_CHILDREN)");
    child->limits = child->task->limits;
    child->limits.processes +=
        (uint32_t)size_min(child->overhead, UINT32_MAX - child->limits.processes);
    child->pid = spawn(child);
    bool started = child->pid > 0 || error_errno(error, "cannot start a process");
    for (size_t i = 0; i < child->fds.count; i++)
        fd_close(&child->fds.items[i]);
    return started;
}

static enum process_ending check_cgroup(const struct child *child)
{
    if (cgroup_out_of_memory(&child->task->cgroup))
        return PROCESS_OUT_OF_MEMORY;
    return cgroup_out_of_processes(&child->task->cgroup) ? PROCESS_TOO_MANY : PROCESS_EXITED;
}

static enum process_ending check_limits(const struct child *child)
{
    if (child->plan && !mount_plan_holds(child->plan))
        return PROCESS_STOPPED;
    if (!quota_holds(&child->task->quota))
        return PROCESS_OUT_OF_ROOM;
    enum process_ending ending = check_cgroup(child);
    return ending == PROCESS_EXITED ? family_check(&child->limits) : ending;
}

/* Orphans end up here too, and would count as processes until they are waited for. */
static bool has_exited(const struct child *child, int *status)
{
    int raw = 0;
    for (pid_t pid; (pid = waitpid(-1, &raw, WNOHANG)) > 0;) {
        if (pid == child->pid) {
            *status = WIFEXITED(raw) ? WEXITSTATUS(raw) : EXIT_SIGNAL_BASE + WTERMSIG(raw);
            return true;
        }
    }
    return false;
}

static enum process_ending wait_for_end(const struct child *child, int *status)
{
    uint32_t timeout_ms = child->limits.timeout_ms;
    int64_t deadline = timeout_ms ? clock_steady_ms() + timeout_ms : INT64_MAX;
    AUTO(fd_close) int exited = (int)syscall(SYS_pidfd_open, child->pid, 0);
    struct pollfd watched[] = {{child->task->control, POLLIN, 0}, {exited, POLLIN, 0}};
    for (;;) {
        poll(watched, COUNT_OF(watched), timeout_ms ? CHECK_MS : SERVER_CHECK_MS);
        if (has_exited(child, status))
            return *status ? check_cgroup(child) : PROCESS_EXITED;
        enum process_ending ending = watched[0].revents              ? PROCESS_STOPPED
                                     : clock_steady_ms() >= deadline ? PROCESS_OUT_OF_TIME
                                                                     : check_limits(child);
        if (ending != PROCESS_EXITED) {
            kill(-child->pid, SIGKILL);
            return ending;
        }
    }
}

void child_watch(struct child *child, struct process_result *result)
{
    result->ending = wait_for_end(child, &result->status);
    if (result->ending != PROCESS_EXITED)
        task_stopped(child->task, result->ending, result);
    /* A sandbox's init takes long to leave its namespaces, and alone it can do nothing more. */
    if (result->ending != PROCESS_EXITED || !child->overhead || family_size_exceeds(1))
        family_end();
}

void child_clear_away(const struct task *task)
{
    family_end();
    cgroup_remove(&task->cgroup);
}

bool host_run(struct task *task, struct process_result *result)
{
    struct child child = child_for(task);
    child.argv = task->argv;
    child.env = task_environment(task);
    child.cwd = task->view.start;
    if (!child_start(&child, &result->cause))
        return false;
    child_watch(&child, result);
    return true;
}
