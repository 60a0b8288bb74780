/* An agent with its own primary model does not inherit the default fallbacks. */
#include "compiler/lint/lint.h"

void lint_lost_fallbacks(struct lint *lint)
{
    struct ast *shared = ast_at(lint->shared, "model.fallbacks");
    VEC_EACH (agent, &lint->program->agents) {
        struct ast *own = ast_get((*agent)->node, "model");
        if (!ast_count(shared) || !own || ast_get(own, "fallbacks") ||
            (*agent)->manifest.models.count > 1)
            continue;
        struct diag *diag =
            lint_report(lint, own, "%s has no fallbacks: with a model of its own it inherits none",
                        lint_agent_name(lint, (*agent)->number));
        lint_also(lint, diag, shared, "these do not apply to it");
    }
}
