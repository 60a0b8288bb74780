/* Mounts that OpenClaw refuses, but only when it first starts the sandbox. */
#include "compiler/lint/folders.h"

static bool opts_in(const struct lint *lint, const struct agent *agent, const char *key)
{
    return ast_bool(folders_docker_setting(lint, agent, key), false);
}

/* Where "~" or a relative path leads is not known here, only how the path ends. */
static bool may_hold(struct str workspace, struct str source)
{
    struct str anchor;
    struct str tail;
    str_cut(workspace, '/', &anchor, &tail);
    if (!anchor.len)
        return folder_holds(workspace, source);
    return str_contains(workspace, STR("..")) || str_contains(workspace, STR("${")) || !tail.len ||
           str_contains(source, tail);
}

static void check_bind(struct lint *lint, const struct agent *agent, const struct bind *bind)
{
    const char *missing = NULL;
    const char *why = NULL;
    if (!may_hold(agent->manifest.workspace, bind->source)) {
        missing = "dangerouslyAllowExternalBindSources";
        why = "its source is outside the workspace";
    }
    if ((!missing || opts_in(lint, agent, missing)) &&
        (folder_holds(STR("/workspace"), bind->target) ||
         folder_holds(STR("/agent"), bind->target))) {
        missing = "dangerouslyAllowReservedContainerTargets";
        why = "its target is reserved for the workspace";
    }
    if (!missing || opts_in(lint, agent, missing))
        return;
    struct diag *diag = lint_report(lint, bind->node,
                                    "OpenClaw will not start the sandbox of %s with this mount: %s",
                                    lint_agent_name(lint, agent->number), why);
    diag_hint(lint->diags, diag, "move it, or set docker.%s", missing);
}

void lint_external_mount(struct lint *lint)
{
    VEC_EACH (agent, &lint->program->agents) {
        struct binds binds = folders_binds(lint, *agent);
        VEC_EACH (bind, &binds) {
            if ((*agent)->manifest.sandbox.runtime == RUNTIME_DOCKER)
                check_bind(lint, *agent, bind);
        }
    }
}
