#include "engine/cli/doctor/checks.h"

#include "engine/gateway/dispatch/worker_plan.h"
#include "engine/gateway/runtime/node.h"
#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/runtime/survey.h"
#include "engine/keeper/docker_api.h"
#include "engine/keeper/mount_plan.h"
#include "engine/keeper/task.h"
#include "engine/os/landlock.h"
#include "engine/os/paths.h"
#include "engine/providers/endpoint.h"
#include "engine/sandbox/launch.h"
#include "engine/sessions/redis_probe.h"
#include "stdlib/base/file.h"
#include "stdlib/base/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIAL_MS = 20000, TRIAL_PROCESSES = 16 };

static void find(struct examination *examination, enum verdict verdict, const struct launch *launch,
                 const char *format, ...) PRINTF_LIKE(4);

static void find(struct examination *examination, enum verdict verdict, const struct launch *launch,
                 const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str message = arena_vprintf(&examination->arena, format, args);
    va_end(args);
    *VEC_PUSH(&examination->arena, &examination->findings) = (struct finding){
        examination->check, verdict, launch ? launch->manifest.id : STR(""), message};
}

static bool is_first_time(struct examination *examination, struct str subject)
{
    struct str key = arena_printf(&examination->arena, "%s %s", examination->check, subject.ptr);
    bool first = !map_get(&examination->examined, key);
    map_put(&examination->examined, key, examination);
    return first;
}

static void check_landlock(struct examination *examination, UNUSED const struct launch *launch)
{
    AUTO(landlock_release) struct landlock rules = {.fd = -1};
    struct error error;
    if (landlock_begin(&rules, &error))
        find(examination, VERDICT_OK, NULL, "workers can be confined");
    else
        find(examination,
             examination->options->without_landlock ? VERDICT_WARNING : VERDICT_PROBLEM, NULL, "%s",
             error.message);
}

/* check_models() judges whether an agent can do without a model's key. The usual key for searching
 * is looked for even if the config never speaks of it. */
static enum verdict weigh_missing(const struct artifact *artifact, const struct secret_ref *secret)
{
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        AUTO(arena_release) struct arena arena = {0};
        const struct manifest *manifest = artifact_manifest(artifact, agent, &arena);
        if (secret->source == SECRET_ENV && str_eq(manifest->web.search_key, secret->name))
            return VERDICT_WARNING;
        VEC_EACH (model, &manifest->models) {
            VEC_EACH (key, &model->keys) {
                if (str_eq(key->secret, secret->name))
                    return model->key_optional ? VERDICT_OK : VERDICT_WARNING;
            }
        }
    }
    return VERDICT_PROBLEM;
}

static void check_keys(struct examination *examination, UNUSED const struct launch *launch)
{
    const struct deployment *deployment = examination->deployment;
    VEC_EACH (secret, &deployment->settings->secrets) {
        struct str problem = vault_problem(deployment->vault, secret->name);
        enum verdict verdict =
            problem.len ? weigh_missing(deployment->artifact, secret) : VERDICT_OK;
        find(examination, verdict, NULL, "%s: %s%s", secret->name.ptr,
             str_or(problem, STR("set")).ptr,
             problem.len && verdict == VERDICT_OK ? ", and a local server needs none" : "");
    }
}

/* With its cure. The compiler's own reasons have one already. */
static struct str why_unusable(struct examination *examination, const struct endpoint *endpoint)
{
    const struct deployment *deployment = examination->deployment;
    VEC_EACH (secret, &deployment->settings->secrets) {
        if (str_eq(secret->name, endpoint->missing) && secret->source != SECRET_ENV)
            return arena_printf(&examination->arena, "mend the secret %s: %s", secret->name.ptr,
                                vault_problem(deployment->vault, secret->name).ptr);
    }
    return ARENA_CONCAT(
        &examination->arena, endpoint->unusable,
        endpoint->missing.len
            ? STR(": set it in the engine's environment, or in .env beside the artifact")
            : STR(""));
}

static void check_models(struct examination *examination, const struct launch *launch)
{
    const struct manifest *manifest = &launch->manifest;
    AUTO(arena_release) struct arena arena = {0};
    struct worker_secrets secrets =
        worker_plan_secrets(examination->deployment->vault, &manifest->secrets, &arena);
    struct strs usable = {0};
    struct strs skipped = {0};
    VEC_EACH (model, &manifest->models) {
        struct endpoint endpoint = endpoint_make(&arena, model, &secrets);
        if (endpoint.unusable.len)
            strs_push(&arena, &skipped,
                      ARENA_CONCAT(&arena, endpoint.name, STR(": "),
                                   why_unusable(examination, &endpoint)));
        else
            strs_push(&arena, &usable, endpoint.name);
    }
    if (!usable.count) {
        find(examination, VERDICT_PROBLEM, launch, "it has no usable model. %.*s",
             STR_ARG(strs_join(&arena, &skipped, STR("; "))));
        return;
    }
    find(examination, VERDICT_OK, launch, "it can call %.*s",
         STR_ARG(strs_join(&arena, &usable, STR(", "))));
    VEC_EACH (cause, &skipped)
        find(examination, VERDICT_WARNING, launch, "it skips %s", cause->ptr);
}

static void check_folder(struct examination *examination, const struct launch *launch,
                         const char *role, struct str path)
{
    struct str nearest = path;
    AUTO(fd_close) int fd = -1;
    while ((fd = path_open_exact(nearest.ptr, O_PATH | O_DIRECTORY, 0)) < 0 && errno == ENOENT)
        nearest = arena_copy(&examination->arena, path_folder(nearest));
    if (fd < 0 || access(nearest.ptr, W_OK | X_OK) != 0)
        find(examination, VERDICT_PROBLEM, launch, "the %s %s cannot be used: %s", role, path.ptr,
             errno == ELOOP ? "it has a link that an agent could change" : strerror(errno));
    else
        find(examination, VERDICT_OK, launch, "the %s %s %s", role, path.ptr,
             nearest.len == path.len ? "is writable" : "will be made");
}

static void check_state(struct examination *examination, UNUSED const struct launch *launch)
{
    struct str path = survey_locate(examination->deployment->survey, &examination->arena,
                                    examination->roots.state);
    check_folder(examination, NULL, "state folder", path);
}

static void check_folders(struct examination *examination, const struct launch *launch)
{
    const struct layout *layout = &launch->layout;
    if (layout->problem.len)
        find(examination, VERDICT_PROBLEM, launch, "%s", layout->problem.ptr);
    check_folder(examination, launch, "workspace", layout->workspace);
    if (!path_within(layout->state_dir, layout->state_root))
        check_folder(examination, launch, "state folder", layout->state_dir);
    struct stat status;
    if (launch->manifest.needs.shell && getuid() == 0 &&
        launch->manifest.sandbox.mode != SANDBOX_OFF && stat(layout->workspace.ptr, &status) == 0 &&
        status.st_uid != 0)
        find(
            examination, VERDICT_WARNING, launch,
            "the workspace belongs to another user, whose files a sandbox of root's cannot change; "
            "run the engine as that user");
    VEC_EACH (mount, &layout->mounts) {
        struct error error;
        AUTO(fd_close) int fd = mount_open_source(mount, &error);
        if (fd < 0)
            find(examination, VERDICT_PROBLEM, launch, "%s", error.message);
    }
}

/* Runs an empty command as a keeper would, but with no folder of the agent's. What goes wrong is
 * written to the descriptor. */
static bool try_bubblewrap(const struct launch *launch, int output)
{
    struct arena arena = {0}; /* it lasts as long as the process */
    struct task task = {
        .arena = &arena,
        .launch = launch,
        .control = -1,
        .own = {{-1, -1, dup(output)}, STDERR_FILENO + 1},
        .view = {.runtime = RUNTIME_BUBBLEWRAP, .start = STR("/")},
        .limits = {.timeout_ms = TRIAL_MS, .memory_bytes = 256 * MIB, .processes = TRIAL_PROCESSES},
    };
    strs_push(&arena, &task.argv, STR("/bin/true"));
    struct process_result result = {0};
    bool works =
        bubblewrap_run(&task, &result) && result.ending == PROCESS_EXITED && !result.status;
    dprintf(output, "%s", result.cause.message);
    return works;
}

/* Guests are sandboxed even where the config has no sandbox. */
static bool needs_bubblewrap(const struct launch *launch)
{
    const struct manifest *manifest = &launch->manifest;
    bool needed = manifest->skills.count || manifest->needs.browser ||
                  (manifest->needs.shell && manifest->sandbox.runtime != RUNTIME_DOCKER);
    VEC_EACH (server, &manifest->mcp_servers)
        needed |= server->command.len && manifest->sandbox.mode != SANDBOX_OFF;
    return needed;
}

static void check_bubblewrap(struct examination *examination, const struct launch *launch)
{
    int ends[2];
    if (!needs_bubblewrap(launch) || !is_first_time(examination, STR("")) ||
        pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t pid = fork();
    if (pid == 0)
        _exit(!try_bubblewrap(launch, ends[1]));
    fd_close(&ends[1]);
    AUTO(fd_close) int reports = ends[0];
    AUTO(buf_release) struct buf said = {0};
    struct error error;
    int status = -1;
    bool heard = fd_read_all(reports, MIB, &said, &error);
    if (pid > 0 && waitpid(pid, &status, 0) == pid && heard && status == 0)
        find(examination, VERDICT_OK, NULL, "a sandbox with its own user namespace starts");
    else
        find(examination, VERDICT_PROBLEM, NULL, "%.*s", STR_ARG(unicode_trim(buf_str(&said))));
}

static void check_docker(struct examination *examination, const struct launch *launch)
{
    const struct sandbox *sandbox = &launch->manifest.sandbox;
    struct str image = sandbox->docker.image;
    if (sandbox->runtime != RUNTIME_DOCKER || !launch->manifest.needs.shell ||
        !is_first_time(examination, image))
        return;
    AUTO(docker_release) struct docker docker = {0};
    struct error error;
    long status = docker_connect(&docker, launch->layout.docker_host, &examination->arena, &error)
                      ? docker_call(&docker, "GET", STR(""), "/images/%s/json", image.ptr)
                      : 0;
    if (status == DOCKER_OK)
        find(examination, VERDICT_OK, NULL, "the image %s is there", image.ptr);
    else if (status == DOCKER_NOT_FOUND)
        find(examination, VERDICT_WARNING, NULL,
             "the image %s is missing; the first command will pull it", image.ptr);
    else
        find(examination, VERDICT_PROBLEM, NULL, "%s", error.message);
}

static void check_program(struct examination *examination, const struct launch *launch,
                          struct str name, const struct program *program)
{
    find(examination, program->problem.len ? VERDICT_PROBLEM : VERDICT_OK, launch, "%s: %s",
         name.ptr, str_or(program->problem, program->path).ptr);
}

static void check_programs(struct examination *examination, const struct launch *launch)
{
    const struct manifest *manifest = &launch->manifest;
    const struct layout *layout = &launch->layout;
    if (manifest->needs.shell && layout->shell.problem.len)
        check_program(examination, launch, STR("exec"), &layout->shell);
    if (manifest->needs.browser)
        check_program(examination, launch, STR("browser"), &layout->browser);
    for (size_t i = 0; i < manifest->skills.count; i++)
        check_program(examination, launch, manifest->skills.items[i].name,
                      &layout->skills.items[i]);
    for (size_t i = 0; i < manifest->mcp_servers.count; i++) {
        if (manifest->mcp_servers.items[i].command.len)
            check_program(examination, launch, manifest->mcp_servers.items[i].name,
                          &layout->servers.items[i]);
    }
}

static void report_risks(struct examination *examination, const struct launch *launch,
                         const struct redis_profile *profile)
{
    find(examination, VERDICT_OK, launch, "%s answers", profile->shown.ptr);
    VEC_EACH (risk, &profile->risks)
        find(examination, VERDICT_WARNING, launch, "%s: %s", profile->shown.ptr, risk->ptr);
}

/* This tries the rights of Redis's user, and the version of the cluster's format. */
static bool can_visit(struct cluster_setup *setup, struct error *error)
{
    setup->loop = loop_new();
    struct cluster *cluster = cluster_visit(setup, error);
    bool visited = cluster;
    cluster_close(cluster);
    event_base_free(setup->loop);
    return visited;
}

static void check_cluster(struct examination *examination, UNUSED const struct launch *launch)
{
    struct cluster_setup setup = {.node = STR(""), .lease_ms = TRIAL_MS};
    struct redis_profile profile;
    struct error error;
    if (!node_is_clustered(examination->deployment))
        return;
    if (!state_dir_check_imported(examination->roots.state, &error))
        find(examination, VERDICT_PROBLEM, NULL, "%s", error.message);
    if (!node_find_cluster(examination->deployment, &setup, &error) ||
        !redis_probe_server(setup.url, &examination->arena, &profile, &error) ||
        (!profile.unfit.len && !can_visit(&setup, &error)))
        find(examination, VERDICT_PROBLEM, NULL, "%s", error.message);
    else if (profile.unfit.len)
        find(examination, VERDICT_PROBLEM, NULL, "%s: %s", profile.shown.ptr, profile.unfit.ptr);
    else
        report_risks(examination, NULL, &profile);
}

static void check_sessions(struct examination *examination, const struct launch *launch)
{
    struct placement placement =
        survey_placement(examination->deployment->survey, &launch->manifest, &examination->arena);
    bool has_own_redis = placement.kind == STORE_REDIS && !placement.cluster_prefix.len;
    struct redis_profile profile;
    struct error error;
    if (!placement_check(&placement, &error) ||
        (has_own_redis && !redis_probe_sessions(&placement, &error)))
        find(examination, VERDICT_PROBLEM, launch, "%s", error.message);
    else if (has_own_redis &&
             redis_probe_server(placement.redis_url, &examination->arena, &profile, &error))
        report_risks(examination, launch, &profile);
    else if (has_own_redis)
        find(examination, VERDICT_WARNING, launch, "its settings cannot be checked: %s",
             error.message);
}

static const struct check {
    const char *name;
    bool per_agent; /* otherwise launch is NULL */
    void (*run)(struct examination *examination, const struct launch *launch);
} checks[] = {
    {"landlock", false, check_landlock}, {"keys", false, check_keys},
    {"folders", false, check_state},     {"models", true, check_models},
    {"folders", true, check_folders},    {"bubblewrap", true, check_bubblewrap},
    {"docker", true, check_docker},      {"programs", true, check_programs},
    {"sessions", true, check_sessions},  {"cluster", false, check_cluster},
};

static void run_each(struct examination *examination, const struct launch *launch)
{
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        examination->check = check->name;
        if (check->per_agent == (launch != NULL))
            check->run(examination, launch);
    }
}

void checks_run(struct examination *examination)
{
    const struct deployment *deployment = examination->deployment;
    run_each(examination, NULL);
    for (uint32_t agent = 0; agent < artifact_agent_count(deployment->artifact); agent++) {
        AUTO(arena_release) struct arena arena = {0};
        struct launch launch = {.manifest = *artifact_manifest(deployment->artifact, agent, &arena),
                                .roots = examination->roots};
        launch.layout = survey_layout(deployment->survey, &launch.manifest, &arena);
        run_each(examination, &launch);
    }
}
