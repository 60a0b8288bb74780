#include "engine/gateway/runtime/secret_program.h"

#include "engine/os/exec.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_MAX MIB

enum { MOST_AT_ONCE = 512 }; /* as in OpenClaw, so programs that are written for it take so many */

struct batch {
    VEC(const struct secret_ref *) refs;
    struct strs ids; /* each once */
};

struct answer {
    struct str value;
    struct str failure; /* of the whole run */
};

static struct str id_of(const struct secret_ref *ref)
{
    return ref->ids.count ? ref->ids.items[0] : STR("");
}

/* Returns 0 or an errno. What the program says on standard error might hold the secret. */
static int start(pid_t *pid, char **argv, char **environment, int input, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* The sockets of libcurl would stay open across exec. */
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    int failure = posix_spawn(pid, argv[0], &files, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool await(pid_t pid, uint32_t timeout_ms, struct error *error)
{
    AUTO(fd_close) int ended = (int)syscall(SYS_pidfd_open, pid, 0);
    bool in_time = poll(&(struct pollfd){.fd = ended, .events = POLLIN}, 1, (int)timeout_ms) == 1;
    if (!in_time)
        kill(-pid, SIGKILL);
    int status = 0;
    waitpid(pid, &status, 0);
    if (!in_time)
        return error_set(error, "it gave no answer in %u ms", timeout_ms);
    return status == 0 || error_set(error, "it failed, with status %d", WEXITSTATUS(status));
}

static bool run(const struct vault *vault, const struct secret_ref *ref, struct str program,
                struct str request, struct buf *answer, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct strs argv = {0};
    struct strs environment = {0};
    strs_push(&arena, &argv, program);
    VEC_EACH (argument, &ref->args)
        strs_push(&arena, &argv, vault_get(vault, *argument));
    VEC_EACH (variable, &ref->env)
        strs_push(&arena, &environment,
                  arena_printf(&arena, "%s=%s", variable->name.ptr,
                               vault_get(vault, variable->secret).ptr));
    VEC_EACH (name, &ref->pass_env) {
        struct str value = vault_variable(vault, *name);
        if (value.len)
            strs_push(&arena, &environment, arena_printf(&arena, "%s=%s", name->ptr, value.ptr));
    }
    AUTO(fd_close) int input = fd_from_bytes(request, error);
    AUTO(fd_close) int output = fd_from_bytes(STR(""), error);
    if (input < 0 || output < 0)
        return false;
    pid_t pid = 0;
    int failure =
        start(&pid, argv_make(&arena, &argv), argv_make(&arena, &environment), input, output);
    if (failure)
        return error_set(error, "%s", strerror(failure));
    if (!await(pid, ref->timeout_ms, error))
        return false;
    lseek(output, 0, SEEK_SET);
    return fd_read_all(output, OUTPUT_MAX, answer, error);
}

/* A program that may print a bare value can be asked for only one. */
static struct batch gather(struct secret_programs *programs, const struct secret_ref *first)
{
    const struct secret_ref *end = programs->refs_end;
    size_t most = first->json_only ? MOST_AT_ONCE : 1;
    struct batch batch = {0};
    for (const struct secret_ref *ref = first; ref < end && batch.refs.count < most; ref++) {
        if (ref->source != SECRET_EXEC || !str_eq(ref->provider, first->provider))
            continue;
        *VEC_PUSH(&programs->arena, &batch.refs) = ref;
        if (!strs_contain(&batch.ids, id_of(ref)))
            strs_push(&programs->arena, &batch.ids, id_of(ref));
    }
    return batch;
}

static void ask_batch(struct secret_programs *programs, const struct secret_ref *first,
                      struct str program)
{
    struct arena *arena = &programs->arena;
    struct batch batch = gather(programs, first);
    AUTO(buf_release) struct buf request = {0};
    json_open_object(&request, NULL);
    json_put_int(&request, "protocolVersion", 1);
    json_put_str(&request, "provider", first->provider);
    json_put_strs(&request, "ids", &batch.ids);
    json_close_object(&request);

    AUTO(buf_release) struct buf output = {0};
    struct error error;
    struct str failure = {0};
    if (!run(programs->vault, first, program, buf_str(&request), &output, &error))
        failure = arena_printf(arena, "%s: %s", program.ptr, error.message);
    AUTO(json_release) struct json_object *json = json_parse_object(buf_str(&output), &error);
    struct str bare = first->json_only ? STR("") : buf_str(&output);
    VEC_EACH (ref, &batch.refs) {
        struct str value = json ? json_get_str(json_get(json, "values"), id_of(*ref).ptr) : bare;
        struct answer *answer = ARENA_NEW(arena, struct answer);
        *answer = (struct answer){arena_copy(arena, value), failure};
        map_put(&programs->answers, (*ref)->name, answer);
    }
}

bool secret_program_ask(struct secret_programs *programs, const struct secret_ref *ref,
                        struct str program, struct buf *value, struct error *error)
{
    if (!map_get(&programs->answers, ref->name))
        ask_batch(programs, ref, program);
    const struct answer *answer = map_get(&programs->answers, ref->name);
    if (answer->failure.len)
        return error_set(error, "%s", answer->failure.ptr);
    buf_add(value, answer->value);
    return value->len ||
           error_set(error, "%s gave no value for \"%s\"", program.ptr, id_of(ref).ptr);
}

void secret_programs_release(struct secret_programs *programs)
{
    map_release(&programs->answers);
    arena_release(&programs->arena);
}
