/* Agents that no message, schedule, hook or other agent puts to work. */
#include "compiler/lint/agent_uses.h"
#include "compiler/lint/lint.h"

/* False if something may put any agent to work. A dead binding has a finding of its own. */
static bool find_uses(struct lint *lint, bool *is_used)
{
    const struct program *program = lint->program;
    if (program->fallback.agent != NO_AGENT)
        is_used[program->fallback.agent] = true;
    VEC_EACH (row, &program->bindings) {
        if (row->agent != NO_AGENT)
            is_used[row->agent] = true;
    }
    LINT_EACH (type, lint, "bindings.*.type") {
        const struct agent *agent = lint_agent(lint, ast_str(ast_get(type->parent, "agentId")));
        if (agent && str_is(ast_str(type), "acp"))
            is_used[agent->number] = true;
    }
    LINT_EACH (node, lint, AGENT_USES) {
        const struct agent *agent = ast_str(node).len ? lint_agent(lint, ast_str(node)) : NULL;
        if (str_contains(ast_str(node), STR("*")) || ast_has(node, AST_UNSET))
            return false;
        if (agent)
            is_used[agent->number] = true;
    }
    return true;
}

void lint_unreachable_agent(struct lint *lint)
{
    const struct program *program = lint->program;
    bool *is_used = ARENA_ARRAY(&lint->arena, bool, program->agents.count);
    /* Without channels, every agent is meant to be asked for by name. */
    if (!lint->topology->channels.count || !find_uses(lint, is_used))
        return;
    VEC_EACH (agent, &program->agents) {
        const struct ast *node = (*agent)->node;
        if (is_used[(*agent)->number] || !node || ast_count(ast_get(node, "cron")) ||
            ast_get(node, "heartbeat"))
            continue;
        lint_report(lint, node,
                    "no message from a channel reaches %s: it is not the default, and no binding "
                    "chooses it",
                    lint_agent_name(lint, (*agent)->number));
    }
}
