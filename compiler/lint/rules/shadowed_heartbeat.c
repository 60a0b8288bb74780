/* Once any agent has a heartbeat block, only the agents that have one beat. */
#include "compiler/lint/lint.h"

void lint_shadowed_heartbeat(struct lint *lint)
{
    struct ast *shared = ast_get(lint->shared, "heartbeat");
    struct ast *every = ast_get(shared, "every");
    struct str chosen = ast_str(ast_get(shared, "agentId"));
    if (!ast_count(shared) || (every && !strpbrk(ast_str(every).ptr, "123456789")))
        return;
    const struct ast *first_own = NULL;
    const struct agent *left_out = NULL;
    VEC_EACH (agent, &lint->program->agents) {
        const struct ast *own = ast_get((*agent)->node, "heartbeat");
        bool would_beat = (*agent)->node && (!chosen.len || lint_agent(lint, chosen) == *agent);
        first_own = first_own ? first_own : own;
        left_out = !left_out && !own && would_beat ? *agent : left_out;
    }
    if (!first_own || !left_out)
        return;
    struct diag *diag = lint_report(
        lint, first_own,
        "this block turns the default heartbeat off for every agent without its own, such as %s",
        lint_agent_name(lint, left_out->number));
    lint_also(lint, diag, shared, "the default is here");
}
