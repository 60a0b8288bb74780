/* Names of agents that validate although the roster lacks them. Lowering reports the others. */
#include "compiler/diagnostics/suggest.h"
#include "compiler/lint/agent_uses.h"
#include "compiler/lint/lint.h"

void lint_unknown_agent(struct lint *lint)
{
    LINT_EACH (node, lint, UNCHECKED_AGENT_USES) {
        struct str id = ast_str(node);
        if (!lint_is_known(node) || str_contains(id, STR("*")) || lint_agent(lint, id))
            continue;
        struct diag *diag = lint_report(lint, node, "there is no agent %s", lint_quote(lint, node));
        struct suggestion suggestion = {.typed = id};
        for (uint32_t i = 0; i < lint->program->agents.count && diags_want_hints(lint->diags); i++)
            suggest_consider(&suggestion, lint->program->agents.items[i]->manifest.id);
        diag_suggest(lint->diags, diag, suggestion.best);
    }
}
