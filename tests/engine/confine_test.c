/* What a confined worker can still do, each refusal beside its permitted twin. */
#include "tests/unit/unit.h"

#include "engine/worker/confine.h"
#include "stdlib/base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct probe {
    bool (*attempt)(void);
    bool permitted;
};

static bool reads_own_workspace(void)
{
    return open("workspace/file", O_RDONLY) >= 0;
}

static bool reads_another_agent(void)
{
    return open("other/file", O_RDONLY) >= 0 || open("other", O_RDONLY | O_DIRECTORY) >= 0;
}

static bool writes_own_state(void)
{
    return open("state/new", O_CREAT | O_WRONLY, 0600) >= 0;
}

static bool changes_another_agent(void)
{
    return open("other/new", O_CREAT | O_WRONLY, 0600) >= 0 || unlink("other/file") == 0 ||
           truncate("other/file", 0) == 0 || chmod("other/file", 0666) == 0 ||
           rename("other/file", "state/taken") == 0 || link("other/file", "state/linked") == 0;
}

static bool reads_its_parent(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/environ", getenv("PARENT"));
    return open(path, O_RDONLY) >= 0;
}

static void *look_up(void *found)
{
    struct addrinfo *addresses = NULL;
    *(bool *)found = getaddrinfo("localhost", "80", NULL, &addresses) == 0;
    return NULL;
}

static bool resolves_names_in_a_thread(void)
{
    pthread_t thread;
    bool found = false;
    return pthread_create(&thread, NULL, look_up, &found) == 0 && pthread_join(thread, NULL) == 0 &&
           found;
}

static bool opens_internet_sockets(void)
{
    return socket(AF_INET, SOCK_STREAM, 0) >= 0;
}

static bool opens_unix_sockets(void)
{
    int pair[2];
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0 || socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0;
}

static bool listens(void)
{
    return listen(socket(AF_INET, SOCK_STREAM, 0), 1) == 0;
}

static bool forks(void)
{
    return fork() >= 0;
}

static bool runs_a_program(void)
{
    return execl("/bin/true", "true", NULL) == 0;
}

static bool signals_its_parent(void)
{
    return kill((pid_t)strtol(str_from(getenv("PARENT")).ptr, NULL, 10), 0) == 0;
}

enum { SUCCEEDED, REFUSED, NOT_CONFINED };

static void probe_in_a_confined_process(void **state)
{
    const struct probe *probe = *state;
    pid_t pid = fork();
    if (pid == 0) {
        struct worker worker = {.workspace = STR("workspace"), .state_dir = STR("state")};
        struct error error;
        if (!confine_worker(&worker, &error))
            _exit(NOT_CONFINED);
        _exit(probe->attempt() ? SUCCEEDED : REFUSED);
    }
    int status = 0;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), probe->permitted ? SUCCEEDED : REFUSED);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *walk)
{
    return remove(path);
}

#define PROBE(attempt, permitted)                                                                  \
    {                                                                                              \
        .name = #attempt, .test_func = probe_in_a_confined_process,                                \
        .initial_state = &(struct probe){attempt, permitted},                                      \
    }

int main(void)
{
    char folder[] = "/tmp/ocl-confine-XXXXXX";
    char pid[16];
    struct error error;
    snprintf(pid, sizeof pid, "%d", getpid());
    if (!mkdtemp(folder) || chdir(folder) != 0 || setenv("PARENT", pid, true) != 0 ||
        !folder_make("workspace", 0700, &error) || !folder_make("state", 0700, &error) ||
        !folder_make("other", 0700, &error) ||
        !file_replace("workspace/file", STR("own"), 0600, &error) ||
        !file_replace("other/file", STR("other"), 0600, &error))
        return EXIT_FAILURE;

    const struct CMUnitTest tests[] = {
        PROBE(reads_own_workspace, true),
        PROBE(reads_another_agent, false),
        PROBE(writes_own_state, true),
        PROBE(changes_another_agent, false),
        PROBE(opens_internet_sockets, true),
        PROBE(opens_unix_sockets, false),
        PROBE(listens, false),
        PROBE(resolves_names_in_a_thread, true),
        PROBE(forks, false),
        PROBE(runs_a_program, false),
        PROBE(reads_its_parent, false),
        PROBE(signals_its_parent, false),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0 ? failures : EXIT_FAILURE;
}
