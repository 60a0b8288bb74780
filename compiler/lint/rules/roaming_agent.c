/* An agent that any node of a cluster may run. */
#include "compiler/lint/lint.h"

void lint_roaming_agent(struct lint *lint)
{
    struct ast *cluster = ast_get(lint->root, "cluster");
    VEC_EACH (agent, &lint->program->agents) {
        if (cluster && !(*agent)->pin_reason)
            lint_report(lint, ast_or((*agent)->node, cluster),
                        "%s runs on any node: it writes no files%s, so give every node the same "
                        "files for it to read",
                        lint_agent_name(lint, (*agent)->number),
                        lint->program->shared_storage.len ? " outside cluster.shared_storage" : "");
    }
}
