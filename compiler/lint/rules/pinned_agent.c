/* An agent that one node of a cluster runs. */
#include "compiler/lint/lint.h"

void lint_pinned_agent(struct lint *lint)
{
    VEC_EACH (each, &lint->program->agents) {
        const struct agent *agent = *each;
        struct str node = agent->manifest.affinity.node;
        if (!agent->pin_reason)
            continue;
        const char *where =
            node.len ? arena_printf(&lint->arena, "the node %s",
                                    lint_quote(lint, lint_inherited(lint, agent, "node")))
                           .ptr
                     : "the first node that gets a message for it";
        lint_report(lint, ast_or(agent->node, ast_get(lint->root, "cluster")),
                    "%s is pinned to %s: %s", lint_agent_name(lint, agent->number), where,
                    agent->pin_reason);
    }
}
