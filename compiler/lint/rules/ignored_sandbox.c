/* Sandbox settings that confine nothing. */
#include "compiler/lint/lint.h"

/* With "off" written somewhere, settings that wait for later are there on purpose. */
static bool lacks_mode(const struct lint *lint, const struct agent *agent)
{
    return !lint_inherited(lint, agent, "sandbox.mode");
}

static void check_unswitched(struct lint *lint, const struct ast *holder)
{
    const struct ast *sandbox = ast_get(holder, "sandbox");
    if (!lint->for_engine && ast_count(sandbox))
        lint_report(lint, sandbox,
                    "there is no sandbox: its mode is not set, and the default is \"off\"");
}

static void check_tool_lists(struct lint *lint, const struct ast *holder)
{
    const struct ast *lists = ast_at(holder, "tools.sandbox.tools");
    if (ast_count(lists))
        lint_report(lint, lists, "these lists apply only where sandbox.mode is set, and it is not");
}

static void check_agent(struct lint *lint, const struct agent *agent)
{
    const struct sandbox *sandbox = &agent->manifest.sandbox;
    struct ast *docker = ast_at(agent->node, "sandbox.docker");
    struct ast *host = lint_own_or_global(lint, agent, "tools.exec.host");
    if (lacks_mode(lint, agent)) {
        check_unswitched(lint, agent->node);
        check_tool_lists(lint, agent->node);
    }
    if (sandbox->mode == SANDBOX_OFF) {
        if (str_is(ast_str(host), "sandbox") && !ast_is(ast_get(agent->node, "tools"), AST_ARRAY))
            lint_report(lint, host, "%s has no sandbox, so it can run no command at all",
                        lint_agent_name(lint, agent->number));
    } else if (sandbox->scope == SANDBOX_SHARED && ast_count(docker)) {
        struct diag *diag = lint_report(
            lint, docker, "under the scope \"shared\", an agent's own docker settings are ignored");
        lint_also(lint, diag, lint_inherited(lint, agent, "sandbox.scope"),
                  "the scope is set here");
    } else if (sandbox->runtime == RUNTIME_BUBBLEWRAP && ast_get(docker, "image")) {
        lint_report(lint, ast_get(docker, "image"),
                    "this sandbox is bubblewrap, which has no image; set runtime to \"docker\"");
    }
}

void lint_ignored_sandbox(struct lint *lint)
{
    bool some_mode = false;
    VEC_EACH (agent, &lint->program->agents) {
        check_agent(lint, *agent);
        some_mode |= !lacks_mode(lint, *agent);
    }
    if (!some_mode) {
        check_unswitched(lint, lint->shared);
        check_tool_lists(lint, lint->root);
    }
}
