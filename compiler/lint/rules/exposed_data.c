/* A stranger's path to what is private. The engine keeps a guest from an agent's own files and
 * notes; OpenClaw gives every admitted sender the same agent. */
#include "compiler/lint/exposure.h"

static bool sees_private_turn(struct lint *lint, const struct reach_path *path)
{
    return !lint->for_engine || path->trusted;
}

static bool sees_files(struct lint *lint, const struct reach_path *path)
{
    bool has_workspace =
        !path->sandboxed || path->agent->manifest.sandbox.workspace_access != WORKSPACE_NONE;
    return sees_private_turn(lint, path) && has_workspace;
}

/* In a sandbox, OpenClaw shows a session only those that it spawned, unless told otherwise. */
static bool sees_sessions(struct lint *lint, const struct reach_path *path)
{
    struct str visibility = ast_str(ast_at(lint->root, "tools.sessions.visibility"));
    if (lint->for_engine)
        return path->trusted && path->message.peer.kind == PEER_DIRECT &&
               !str_is(visibility, "self");
    return !path->sandboxed && !str_is(visibility, "self") && !str_is(visibility, "tree");
}

static bool writes_shared_memory(struct lint *lint, const struct reach_path *path)
{
    VEC_EACH (grant, &path->agent->manifest.memory.shared) {
        if (grant->write)
            return lint->for_engine;
    }
    return false;
}

static bool uses_token(struct lint *lint, UNUSED const struct reach_path *path)
{
    return lint->for_engine;
}

struct leak {
    const char *tool;
    bool (*applies)(struct lint *lint, const struct reach_path *path);
    const char *harm;
    const char *why; /* NULL if it is that the turn is not a guest's */
};

static const struct leak leaks[] = {
    {"read", sees_files, "read the agent's files", NULL},
    {"memory_search", sees_private_turn, "search the agent's memory", NULL},
    {"sessions_history", sees_sessions, "read other conversations", NULL},
    {"github", uses_token, "use the GitHub token", "a guest keeps the agent's tools"},
    {"memory_store", writes_shared_memory, "write to shared memory",
     "a guest keeps the agent's grants"},
};

static void check_path(struct lint *lint, const struct reach_path *path)
{
    if (exposure_host_shell(lint, path))
        return;
    const char *usual =
        lint->for_engine ? "the binding is marked trusted" : "every sender meets the same agent";
    for (const struct leak *leak = leaks; leak < leaks + COUNT_OF(leaks); leak++) {
        if (reach_has_tool(path, str_from(leak->tool)) && leak->applies(lint, path)) {
            exposure_report(lint, path, leak->harm, leak->tool, leak->why ? leak->why : usual);
            return;
        }
    }
}

void lint_exposed_data(struct lint *lint)
{
    exposure_each_strangers_path(lint, check_path);
}
