/* An agent's sandbox: its own settings over those of agents.defaults, over the target's profile. */
#include "compiler/lower/lower.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const container_backends[] = {"docker", "podman", NULL};

struct layers {
    struct ast *own;
    struct ast *shared;
};

static struct ast *setting(struct layers layers, const char *path)
{
    return ast_or(ast_at(layers.own, path), ast_at(layers.shared, path));
}

static enum sandbox_runtime lower_runtime(struct lowering *lowering, struct layers layers,
                                          enum sandbox_runtime otherwise)
{
    struct ast *own = ast_or(ast_get(layers.own, "runtime"), ast_get(layers.own, "backend"));
    struct ast *node = ast_or(own, ast_or(setting(layers, "runtime"), setting(layers, "backend")));
    if (!node) {
        bool wants_container = setting(layers, "mode") && setting(layers, "docker.image");
        return wants_container ? RUNTIME_DOCKER : otherwise;
    }
    if (node == setting(layers, "runtime"))
        return lower_enum(node, sandbox_runtime_names, RUNTIME_UNSUPPORTED);
    struct str name = lower_folded(lowering, node);
    if (record_enum_value(container_backends, name) >= 0)
        return RUNTIME_DOCKER;
    lower_unsupported(lowering, node,
                      "the engine has no sandbox backend %s, so it withholds the tools that would "
                      "run there",
                      diag_quote(lowering->diags, node));
    return RUNTIME_UNSUPPORTED;
}

/* A number of bytes, or Docker's "512m". */
static uint64_t lower_size(struct lowering *lowering, struct ast *node, uint64_t otherwise)
{
    static const char units[] = "kmgt";
    if (!ast_is(node, AST_STRING))
        return lower_u64(node, otherwise);
    char *end = NULL;
    double size = strtod(lower_text(lowering, node).ptr, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    if (unit)
        size *= (double)((uint64_t)KIB << 10 * (unit - units));
    if (size >= 1 && size < 0x1p63)
        return (uint64_t)size;
    lower_unsupported(lowering, node, "the engine cannot read this size, and keeps its default");
    return otherwise;
}

static void lower_limits(struct lowering *lowering, const struct agent *agent, struct layers docker,
                         struct sandbox_limits *limits)
{
    struct ast *timeout = ast_or(ast_at(agent->node, "tools.exec.timeoutSeconds"),
                                 ast_at(lowering->root, "tools.exec.timeoutSeconds"));
    *limits = default_sandbox_limits;
    limits->timeout_ms = lower_u32(timeout, 1000, limits->timeout_ms);
    limits->memory_bytes = lower_size(lowering, setting(docker, "memory"), limits->memory_bytes);
    limits->processes = lower_u32(setting(docker, "pidsLimit"), 1, limits->processes);
    limits->millicpus = lower_u32(setting(docker, "cpus"), 1000, limits->millicpus);
}

/* Each is "source:target" or "source:target:options". */
static void add_mounts(struct lowering *lowering, struct ast *binds, struct sandbox *sandbox)
{
    AST_EACH (bind, binds) {
        struct str source;
        struct str target;
        struct str options;
        str_cut(unicode_trim(lower_text(lowering, bind)), ':', &source, &target);
        str_cut(target, ':', &target, &options);
        if (!str_starts_with(target, STR("/"))) {
            lower_unsupported(lowering, bind,
                              "the engine skips a bind that is not /source:/target");
            continue;
        }
        struct mount *mount = VEC_PUSH(lowering->arena, &sandbox->mounts);
        mount->source = lower_path_text(lowering, bind, source);
        mount->target = lower_path_text(lowering, bind, target);
        for (struct str option; options.len; mount->read_only |= str_is(option, "ro"))
            str_cut(options, ',', &option, &options);
    }
}

/* A number, "soft:hard" or {soft, hard}. */
static void add_ulimit(struct lowering *lowering, struct ast *node, struct docker_settings *docker)
{
    struct ulimit limit = {.name = ast_key(node)};
    struct str soft;
    struct str hard;
    str_cut(lower_text(lowering, node), ':', &soft, &hard);
    if (ast_is(node, AST_OBJECT)) {
        soft = ast_str(ast_get(node, "soft"));
        hard = ast_str(ast_get(node, "hard"));
    }
    if (str_to_uint(str_or(soft, hard), INT64_MAX, &limit.soft) &&
        str_to_uint(str_or(hard, soft), INT64_MAX, &limit.hard))
        *VEC_PUSH(lowering->arena, &docker->ulimits) = limit;
    else
        lower_unsupported(lowering, node, "the engine skips a ulimit that is not a whole number");
}

static struct strs texts_or(struct lowering *lowering, struct ast *list, struct strs otherwise)
{
    return list ? lower_texts(lowering, list) : otherwise;
}

static void lower_docker(struct lowering *lowering, struct layers layers,
                         struct docker_settings *docker)
{
    docker->image = str_or(lower_text(lowering, setting(layers, "image")), docker->image);
    docker->workdir = str_or(lower_text(lowering, setting(layers, "workdir")), docker->workdir);
    docker->user = lower_text(lowering, setting(layers, "user"));
    docker->read_only_root = ast_bool(setting(layers, "readOnlyRoot"), docker->read_only_root);
    docker->tmpfs = texts_or(lowering, setting(layers, "tmpfs"), docker->tmpfs);
    docker->cap_drop = texts_or(lowering, setting(layers, "capDrop"), docker->cap_drop);
    docker->dns = lower_texts(lowering, setting(layers, "dns"));
    docker->extra_hosts = lower_texts(lowering, setting(layers, "extraHosts"));
    docker->seccomp_profile = lower_path(lowering, setting(layers, "seccompProfile"));
    docker->apparmor_profile = lower_text(lowering, setting(layers, "apparmorProfile"));

    struct ast *setup = setting(layers, "setupCommand");
    struct strs lines = lower_texts(lowering, setup);
    docker->setup_command =
        lines.count ? strs_join(lowering->arena, &lines, STR("\n")) : lower_text(lowering, setup);

    AST_EACH (limit, ast_get(layers.shared, "ulimits")) {
        if (!ast_find(ast_get(layers.own, "ulimits"), ast_key(limit)))
            add_ulimit(lowering, limit, docker);
    }
    AST_EACH (limit, ast_get(layers.own, "ulimits"))
        add_ulimit(lowering, limit, docker);
}

static void lower_environment(struct lowering *lowering, struct layers layers, struct layers docker,
                              const struct sandbox_profile *profile, struct sandbox *sandbox)
{
    struct str network = lower_text(lowering, setting(docker, "network"));
    bool names_network = network.len && !str_is(network, "none");
    sandbox->network = ast_bool(setting(layers, "network"), names_network);
    sandbox->shared = lower_folded(lowering, setting(layers, "shared"));
    add_mounts(lowering, ast_get(docker.shared, "binds"), sandbox);
    add_mounts(lowering, ast_get(docker.own, "binds"), sandbox);
    lower_named_secrets(lowering, ast_get(docker.shared, "env"), &sandbox->env);
    lower_named_secrets(lowering, ast_get(docker.own, "env"), &sandbox->env);
    if (sandbox->runtime != RUNTIME_DOCKER)
        return;

    struct docker_settings *settings = &sandbox->docker;
    *settings = default_docker;
    settings->image = str_from(profile->image);
    settings->network = !sandbox->network ? STR("none") : names_network ? network : STR("bridge");
    settings->idle_hours = lower_u32(setting(layers, "prune.idleHours"), 1, settings->idle_hours);
    settings->max_age_days =
        lower_u32(setting(layers, "prune.maxAgeDays"), 1, settings->max_age_days);
    lower_docker(lowering, docker, settings);
}

void lower_sandbox(struct lowering *lowering, struct agent *agent)
{
    struct sandbox *sandbox = &agent->manifest.sandbox;
    struct layers layers = {ast_get(agent->node, "sandbox"), ast_get(lowering->shared, "sandbox")};
    struct ast *mode = setting(layers, "mode");
    /* An agent that picks a runtime asks for a sandbox, even if the defaults have none. */
    if (ast_get(layers.own, "runtime") && !ast_get(layers.own, "mode") &&
        str_is(ast_str(mode), "off"))
        mode = NULL;
    const struct sandbox_profile *profile =
        mode ? &lowering->defaults->asked : &lowering->defaults->unasked;

    sandbox->mode = lower_enum(mode, sandbox_mode_names, profile->mode);
    sandbox->scope = lower_enum(setting(layers, "scope"), sandbox_scope_names, SANDBOX_PER_AGENT);
    sandbox->workspace_access = lower_enum(setting(layers, "workspaceAccess"),
                                           workspace_access_names, profile->workspace_access);
    if (sandbox->mode != SANDBOX_OFF)
        sandbox->runtime = lower_runtime(lowering, layers, profile->runtime);

    struct layers docker = {
        sandbox->scope == SANDBOX_SHARED ? NULL : ast_get(layers.own, "docker"),
        ast_get(layers.shared, "docker"),
    };
    lower_limits(lowering, agent, docker, &sandbox->limits);
    if (sandbox->runtime == RUNTIME_NONE)
        sandbox->mode = SANDBOX_OFF;
    else
        lower_environment(lowering, layers, docker, profile, sandbox);
}
