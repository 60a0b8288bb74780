/* Agents that no message, schedule, hook or other agent puts to work. */
#include "compiler/lint/agent_uses.h"
#include "compiler/lint/rows.h"

struct use {
    bool is_used;
    const struct binding *dead_row;
};

/* False if something may put any agent to work. */
static bool find_uses(struct lint *lint, struct use *uses)
{
    const struct program *program = lint->program;
    if (program->fallback.agent != NO_AGENT)
        uses[program->fallback.agent].is_used = true;
    VEC_EACH (row, &program->bindings) {
        if (row->agent != NO_AGENT && *row_state(lint, row) == ROW_DEAD)
            uses[row->agent].dead_row = row;
        else if (row->agent != NO_AGENT)
            uses[row->agent].is_used = true;
    }
    LINT_EACH (type, lint, "bindings.*.type") {
        const struct agent *agent = lint_agent(lint, ast_str(ast_get(type->parent, "agentId")));
        if (agent && str_is(ast_str(type), "acp"))
            uses[agent->number].is_used = true;
    }
    LINT_EACH (node, lint, AGENT_USES) {
        const struct agent *agent = ast_str(node).len ? lint_agent(lint, ast_str(node)) : NULL;
        if (str_contains(ast_str(node), STR("*")) || ast_has(node, AST_UNSET))
            return false;
        if (agent)
            uses[agent->number].is_used = true;
    }
    return true;
}

void lint_unreachable_agent(struct lint *lint)
{
    const struct program *program = lint->program;
    struct use *uses = ARENA_ARRAY(&lint->arena, struct use, program->agents.count);
    /* Without channels, every agent is meant to be asked for by name. */
    if (!lint->network->channels.count || !find_uses(lint, uses))
        return;
    VEC_EACH (agent, &program->agents) {
        const struct use *use = &uses[(*agent)->number];
        const struct ast *node = (*agent)->node;
        if (use->is_used || !node || ast_count(ast_get(node, "cron")) || ast_get(node, "heartbeat"))
            continue;
        struct diag *diag = lint_report(
            lint, node, "no message from a channel reaches %s: it is not the default, and %s",
            lint_agent_name(lint, (*agent)->number),
            use->dead_row ? "none of its bindings takes effect" : "no binding chooses it");
        if (use->dead_row)
            lint_also(lint, diag, row_node(use->dead_row), "this one has a finding of its own");
    }
}
