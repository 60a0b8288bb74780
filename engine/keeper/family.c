#include "engine/keeper/family.h"

#include "engine/os/kernel_file.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct census {
    struct arena arena;
    VEC(pid_t) pids; /* the caller's comes first */
    size_t threads;
};

static void census_release(struct census *census)
{
    arena_release(&census->arena);
}

static void add_children(struct census *census, pid_t parent)
{
    DIR *threads = opendir(arena_printf(&census->arena, "/proc/%d/task", parent).ptr);
    if (!threads)
        return;
    for (const struct dirent *thread; (thread = readdir(threads));) {
        if (thread->d_name[0] == '.')
            continue;
        census->threads++;
        struct str children =
            kernel_file_read(&census->arena, "/proc/%d/task/%s/children", parent, thread->d_name);
        for (struct str child; str_cut(children, ' ', &child, &children);)
            *VEC_PUSH(&census->arena, &census->pids) = (pid_t)strtol(child.ptr, NULL, 10);
    }
    closedir(threads);
}

/* Gives up once there are more threads than this, since they may multiply as fast as it counts. */
static void census_take(struct census *census, size_t most_threads)
{
    *VEC_PUSH(&census->arena, &census->pids) = getpid();
    for (size_t i = 0; i < census->pids.count && census->threads <= most_threads; i++)
        add_children(census, census->pids.items[i]);
}

/* Pages that back a file can be dropped, so they do not count. The quick figure counts a page that
 * several processes share once for each; the exact one walks page tables, if it may. */
static uint64_t memory_of(pid_t pid, bool exact)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str shares = exact ? kernel_file_read(&arena, "/proc/%d/smaps_rollup", pid) : STR("");
    if (shares.len)
        return KIB * (kernel_field(shares, "Pss_Anon:") + kernel_field(shares, "Pss_Shmem:") +
                      kernel_field(shares, "SwapPss:"));
    struct str status = kernel_file_read(&arena, "/proc/%d/status", pid);
    return KIB * (kernel_field(status, "RssAnon:") + kernel_field(status, "RssShmem:") +
                  kernel_field(status, "VmSwap:"));
}

static uint64_t total_memory(const struct census *census, bool exact)
{
    uint64_t total = 0;
    for (size_t i = 1; i < census->pids.count; i++)
        total += memory_of(census->pids.items[i], exact);
    return total;
}

enum process_ending family_check(const struct sandbox_limits *limits)
{
    AUTO(census_release) struct census census = {0};
    size_t most_threads = (size_t)limits->processes + 1;
    census_take(&census, most_threads);
    if (census.threads > most_threads)
        return PROCESS_TOO_MANY;
    if (total_memory(&census, false) > limits->memory_bytes &&
        total_memory(&census, true) > limits->memory_bytes)
        return PROCESS_OUT_OF_MEMORY;
    return PROCESS_EXITED;
}

bool family_size_exceeds(size_t processes)
{
    AUTO(census_release) struct census census = {0};
    census_take(&census, processes + 1);
    return census.pids.count > processes + 1;
}

/* Only a child's id is safe to kill, since it cannot be reused before it is waited for. Each death
 * makes children of the next generation. */
void family_end(void)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped)
            continue;
        AUTO(census_release) struct census census = {0};
        add_children(&census, getpid());
        bool killed = false;
        VEC_EACH (child, &census.pids)
            killed |= kill(*child, SIGKILL) == 0;
        if (!killed)
            return; /* what is left has become another user's, as through sudo */
        waitpid(-1, NULL, 0);
    }
}
