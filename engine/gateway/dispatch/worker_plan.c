#include "engine/gateway/dispatch/worker_plan.h"

#include "engine/gateway/runtime/state_dir.h"
#include "engine/gateway/runtime/survey.h"
#include "engine/os/paths.h"
#include "engine/sandbox/launch.h"
#include "stdlib/base/file.h"

#include <sys/stat.h>

/* The only variables that a worker sees. */
static const char *const passed_variables[] = {
    "http_proxy", "https_proxy", "HTTPS_PROXY",   "all_proxy",    "ALL_PROXY",
    "no_proxy",   "NO_PROXY",    "SSL_CERT_FILE", "SSL_CERT_DIR", "TZ",
};

struct worker_secrets worker_plan_secrets(const struct vault *vault, const struct strs *names,
                                          struct arena *arena)
{
    struct worker_secrets given = {0};
    VEC_EACH (name, names) {
        struct named_value secret = {*name, vault_get(vault, *name)};
        if (secret.value.len)
            *VEC_PUSH(arena, &given.secrets) = secret;
    }
    for (size_t i = 0; i < COUNT_OF(passed_variables); i++) {
        struct str name = str_from(passed_variables[i]);
        struct named_value variable = {name, vault_variable(vault, name)};
        if (variable.value.len)
            *VEC_PUSH(arena, &given.environment) = variable;
    }
    return given;
}

static void encode_secrets(struct buf *out, const struct vault *vault, const struct strs *names)
{
    AUTO(arena_release) struct arena arena = {0};
    struct worker_secrets given = worker_plan_secrets(vault, names, &arena);
    record_encode(out, &worker_secrets_record, &given);
}

struct worker_plan worker_plan_make(const struct runtime *runtime, struct str agent)
{
    struct deployment *deployment = runtime->deployment;
    if (!deployment->survey)
        deployment->survey = survey_make(deployment, &runtime->roots, runtime->options->artifact,
                                         &deployment->arena);
    AUTO(arena_release) struct arena arena = {0};
    struct launch launch = {
        .manifest = *artifact_manifest(deployment->artifact,
                                       artifact_find_agent(deployment->artifact, agent), &arena),
        .limits = deployment->settings->limits,
        .roots = runtime->roots,
        .clustered = runtime->cluster != NULL,
        .offline = runtime->options->offline,
        .without_landlock = runtime->options->without_landlock,
    };
    launch.layout = survey_layout(deployment->survey, &launch.manifest, &arena);
    struct worker_plan plan = {.concurrent_turns = launch.manifest.concurrent_turns};
    record_encode(&plan.launch, &launch_record, &launch);
    encode_secrets(&plan.secrets, deployment->vault, &launch.manifest.secrets);
    struct placement placement = survey_placement(deployment->survey, &launch.manifest, &arena);
    record_clone(&placement_record, &placement, &plan.arena, &plan.placement);
    return plan;
}

void worker_plan_renew(struct worker_plan *plan, const struct runtime *runtime, struct str agent)
{
    const struct deployment *deployment = runtime->deployment;
    uint32_t index = artifact_find_agent(deployment->artifact, agent);
    if (index == NO_AGENT)
        return;
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest = artifact_manifest(deployment->artifact, index, &arena);
    buf_truncate(&plan->secrets, 0);
    encode_secrets(&plan->secrets, deployment->vault, &manifest->secrets);
}

bool worker_plan_equal(const struct worker_plan *a, const struct worker_plan *b)
{
    return str_eq(buf_str(&a->launch), buf_str(&b->launch)) &&
           str_eq(buf_str(&a->secrets), buf_str(&b->secrets)) &&
           str_eq(a->placement.redis_url, b->placement.redis_url);
}

void worker_plan_release(struct worker_plan *plan)
{
    buf_release(&plan->launch);
    buf_release(&plan->secrets);
    arena_release(&plan->arena);
}

static bool is_open_on(int fd, struct str folder)
{
    struct stat held;
    struct stat named;
    return fd >= 0 && fstat(fd, &held) == 0 && stat(folder.ptr, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

static bool lock_folder(const struct placement *placement, int *fd, struct error *error)
{
    /* The worker explains a folder that cannot be made. */
    if (is_open_on(*fd, placement->folder) || str_eq(placement->folder, placement->root) ||
        !path_make_exact(placement->folder, true))
        return true;
    fd_close(fd);
    *fd = state_dir_lock(placement->folder, error);
    return *fd >= 0;
}

bool worker_plan_secure_state(const struct worker_plan *plan, int *fd, struct error *error)
{
    const struct placement *placement = &plan->placement;
    return placement_check(placement, error) && lock_folder(placement, fd, error) &&
           placement_note(placement, error);
}
