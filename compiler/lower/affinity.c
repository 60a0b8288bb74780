/* Which nodes of a cluster may run each agent. No two nodes may see one folder differently, so an
 * agent that changes a node's disk is pinned, and so is every agent that sees what it changes. */
#include "compiler/lower/lower.h"
#include "stdlib/base/file.h"
#include "stdlib/prelude/tools.h"

#include <limits.h>

/* A folder of a node's own, as an agent's tools or its prompt see it. */
struct use {
    struct str path; /* without a slash at its end */
    const char *role;
    bool writes;
};

struct uses {
    VEC_FIELDS(struct use);
};

/* Of those who write to a folder: one, and another that may be on a different node. */
struct writers {
    const struct agent *agents[2];
};

struct written {
    struct map at;     /* a path -> its struct writers */
    struct map within; /* the same, of all that it holds too */
};

static bool runs_programs(const struct manifest *manifest)
{
    VEC_EACH (skill, &manifest->skills) {
        if (team_has_tool(manifest, skill->name.ptr))
            return true;
    }
    return manifest->needs.shell;
}

static struct str without_slash(struct str path)
{
    return str_first(path, path.len - str_ends_with(path, STR("/")));
}

static bool is_shared(const struct lowering *lowering, struct str path)
{
    struct str storage = lowering->program->shared_storage;
    return storage.len && path_within(path, storage);
}

static void add_use(struct lowering *lowering, struct uses *uses, struct use use)
{
    if (is_shared(lowering, use.path))
        return;
    use.path = without_slash(use.path);
    *VEC_PUSH(lowering->arena, uses) = use;
}

/* It follows view_build() in the engine. */
static struct uses uses_of(struct lowering *lowering, const struct manifest *manifest)
{
    const struct sandbox *sandbox = &manifest->sandbox;
    bool writes = lower_has_tool_with(manifest, WRITES_FILES) || runs_programs(manifest);
    bool confined = sandbox->mode == SANDBOX_ALL;
    bool writes_own = writes && (!confined || sandbox->workspace_access != WORKSPACE_READ_ONLY);
    bool writes_workspace = writes_own && (!confined || sandbox->workspace_access);
    struct uses uses = {0};
    add_use(lowering, &uses, (struct use){manifest->workspace, "workspace", writes_workspace});
    if (!writes && !lower_has_tool_with(manifest, READS_FILES))
        return uses;
    VEC_EACH (mount, &sandbox->mounts)
        add_use(lowering, &uses, (struct use){mount->source, "mount", writes && !mount->read_only});
    if (lowering->program->shared_storage.len)
        return uses;
    /* These stand for folders that the engine names. */
    struct str scratch = sandbox->scope == SANDBOX_SHARED && !sandbox->workspace_access
                             ? STR("$SCRATCH")
                             : lower_path_join(lowering, manifest->state_dir, STR("scratch"));
    add_use(lowering, &uses, (struct use){scratch, "scratch folder", writes_own});
    if (sandbox->shared.len)
        add_use(lowering, &uses,
                (struct use){lower_path_join(lowering, STR("$SHARED"), sandbox->shared),
                             "shared sandbox", writes});
    return uses;
}

/* What no shared storage makes up for. */
static const char *process_reason(const struct manifest *manifest)
{
    VEC_EACH (server, &manifest->mcp_servers) {
        if (server->command.len)
            return "it keeps an MCP server's process between turns";
    }
    if (manifest->needs.browser)
        return "it keeps a browser between turns";
    if (runs_programs(manifest) && manifest->sandbox.mode != SANDBOX_ALL)
        return "it runs programs outside a sandbox, which can write anywhere";
    if (!manifest->needs.shell)
        return NULL;
    if (manifest->sandbox.runtime == RUNTIME_DOCKER)
        return "it keeps a Docker container between turns";
    return team_has_tool(manifest, builtin_tools[TOOL_PROCESS].name.ptr)
               ? "its tool 'process' keeps commands running between turns"
               : NULL;
}

static const char *pin_reason(struct lowering *lowering, const struct manifest *manifest,
                              const struct uses *uses)
{
    if (!manifest->session_store.cluster_prefix.len)
        return "its session_store is not the cluster's Redis";
    VEC_EACH (use, uses) {
        if (use->writes)
            return arena_printf(lowering->arena, "its tools can write to its %s%s", use->role,
                                lowering->program->shared_storage.len
                                    ? ", which is not in cluster.shared_storage"
                                    : "")
                .ptr;
    }
    const char *reason = process_reason(manifest);
    return !reason && manifest->affinity.node.len ? "the config names its node" : reason;
}

static bool are_together(const struct agent *a, const struct agent *b)
{
    struct str node = a->manifest.affinity.node;
    return a == b || (node.len && str_eq(node, b->manifest.affinity.node));
}

static void add_writer(struct lowering *lowering, struct map *map, struct str path,
                       const struct agent *agent)
{
    struct writers *writers = map_get(map, path);
    if (!writers) {
        writers = ARENA_NEW(lowering->arena, struct writers);
        *writers = (struct writers){{agent, agent}};
        map_put(map, path, writers);
    }
    if (!are_together(writers->agents[0], agent))
        writers->agents[1] = agent;
}

/* Whether the first so many bytes of a path are it, or a folder around it. */
static bool ends_folder(struct str path, size_t len)
{
    return len == path.len || (len < PATH_MAX && path.ptr[len] == '/');
}

static void note_write(struct lowering *lowering, struct written *written, struct str path,
                       const struct agent *agent)
{
    add_writer(lowering, &written->at, path, agent);
    for (size_t len = 0; len <= path.len; len++) {
        if (ends_folder(path, len))
            add_writer(lowering, &written->within, str_first(path, len), agent);
    }
}

/* One who writes in that folder or around it, and may be on another node than the agent. */
static const struct agent *distant_writer(const struct written *written, struct str path,
                                          const struct agent *agent)
{
    for (size_t len = 0; len <= path.len; len++) {
        const struct map *map = len == path.len ? &written->within : &written->at;
        const struct writers *writers =
            ends_folder(path, len) ? map_get(map, str_first(path, len)) : NULL;
        for (size_t i = 0; writers && i < COUNT_OF(writers->agents); i++) {
            if (!are_together(writers->agents[i], agent))
                return writers->agents[i];
        }
    }
    return NULL;
}

static struct ast *place_of(const struct lowering *lowering, const struct agent *agent,
                            const char *key)
{
    return ast_or(ast_get(agent->node, key),
                  ast_or(agent->node, ast_get(lowering->root, "cluster")));
}

static void check_folders(struct lowering *lowering, const struct written *written,
                          const struct agent *agent, const struct uses *uses)
{
    const char *id = agent->manifest.id.ptr;
    VEC_EACH (use, uses) {
        const struct agent *writer = distant_writer(written, use->path, agent);
        if (writer)
            lower_error(lowering, "cluster-files", place_of(lowering, agent, "node"),
                        "'%s' writes to the %s of '%s', and may run on another node; give both the "
                        "same 'node', or use cluster.shared_storage",
                        writer->manifest.id.ptr, use->role, id);
    }
    if (is_shared(lowering, agent->manifest.state_dir))
        lower_error(lowering, "cluster-files", place_of(lowering, agent, "state_dir"),
                    "the state_dir of '%s' holds databases and locks, so it cannot lie in "
                    "cluster.shared_storage",
                    id);
}

static void lower_affinity(struct lowering *lowering, struct agent *agent, const struct uses *uses)
{
    const struct program *program = lowering->program;
    struct affinity *affinity = &agent->manifest.affinity;
    affinity->node = lower_text(lowering, lower_inherited(lowering, agent, "node"));
    agent->pin_reason = pin_reason(lowering, &agent->manifest, uses);
    affinity->pinned = agent->pin_reason;
    if (program->shared_storage.len)
        affinity->shared_files = lower_path_join(
            lowering, program->shared_storage,
            arena_printf(lowering->arena, "%s.files", program->settings.cluster_prefix.ptr));
}

void lower_affinities(struct lowering *lowering)
{
    struct program *program = lowering->program;
    struct ast *cluster = ast_get(lowering->root, "cluster");
    if (!cluster || !lowering->for_engine)
        return;
    program->shared_storage = lower_path(lowering, ast_get(cluster, "shared_storage"));
    struct uses *uses = ARENA_ARRAY(lowering->arena, struct uses, program->agents.count);
    struct written written = {0};
    for (uint32_t i = 0; i < program->agents.count; i++) {
        struct agent *agent = program->agents.items[i];
        uses[i] = uses_of(lowering, &agent->manifest);
        lower_affinity(lowering, agent, &uses[i]);
        VEC_EACH (use, &uses[i]) {
            if (use->writes)
                note_write(lowering, &written, use->path, agent);
        }
    }
    for (uint32_t i = 0; i < program->agents.count; i++)
        check_folders(lowering, &written, program->agents.items[i], &uses[i]);
    map_release(&written.at);
    map_release(&written.within);
}
