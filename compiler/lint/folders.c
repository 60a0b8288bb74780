#include "compiler/lint/folders.h"

#include "stdlib/base/file.h"

#include <limits.h>

struct folder folder_of(const struct lint *lint, const struct agent *agent, bool is_state)
{
    const char *key = !is_state ? "workspace" : lint->for_engine ? "state_dir" : "agentDir";
    return (struct folder){
        .path = is_state ? agent->manifest.state_dir : agent->manifest.workspace,
        .agent = agent,
        .is_state = is_state,
        .node = ast_or(ast_get(agent->node, key), agent->node),
    };
}

static void add_folder(struct lint *lint, struct map *by_path, struct folder folder)
{
    if (map_get(by_path, folder.path))
        return;
    struct folder *kept = ARENA_NEW(&lint->arena, struct folder);
    *kept = folder;
    map_put(by_path, kept->path, kept);
}

void folders_index(struct lint *lint, struct map *by_path)
{
    VEC_EACH (agent, &lint->program->agents)
        add_folder(lint, by_path, folder_of(lint, *agent, false));
    VEC_EACH (agent, &lint->program->agents)
        add_folder(lint, by_path, folder_of(lint, *agent, true));
}

/* The top of a path is its anchor, such as "/" or "~/", which alone keeps its slash. */
bool folder_go_up(struct str *path)
{
    const char *last = memrchr(str_ptr(*path), '/', path->len);
    if (!last || path->len > PATH_MAX || str_ends_with(*path, STR("/")) ||
        str_ends_with(*path, STR("/..")))
        return false;
    size_t len = (size_t)(last - path->ptr);
    path->len = len + !memchr(path->ptr, '/', len);
    return true;
}

bool folder_holds(struct str folder, struct str path)
{
    return str_ends_with(folder, STR("/")) ? str_starts_with(path, folder)
                                           : path_within(path, folder);
}

static struct ast *own_docker(const struct agent *agent)
{
    bool is_shared = agent->manifest.sandbox.scope == SANDBOX_SHARED;
    return is_shared ? NULL : ast_at(agent->node, "sandbox.docker");
}

struct ast *folders_docker_setting(const struct lint *lint, const struct agent *agent,
                                   const char *key)
{
    return ast_or(ast_get(own_docker(agent), key),
                  ast_get(ast_at(lint->shared, "sandbox.docker"), key));
}

static void add_binds(struct lint *lint, struct binds *binds, const struct ast *docker)
{
    struct program unused = {0};
    struct lowering paths = {.program = &unused, .arena = &lint->arena};
    AST_EACH (node, ast_get(docker, "binds")) {
        struct str source;
        struct str target;
        struct str options;
        str_cut(unicode_trim(ast_str(node)), ':', &source, &target);
        str_cut(target, ':', &target, &options);
        if (lint_is_known(node) && str_starts_with(target, STR("/")))
            *VEC_PUSH(&lint->arena, binds) = (struct bind){
                node, lower_path_text(&paths, node, source), lower_path_text(&paths, node, target)};
    }
}

struct binds folders_binds(struct lint *lint, const struct agent *agent)
{
    struct binds binds = {0};
    if (agent->manifest.sandbox.mode != SANDBOX_OFF) {
        add_binds(lint, &binds, ast_at(lint->shared, "sandbox.docker"));
        add_binds(lint, &binds, own_docker(agent));
    }
    return binds;
}
