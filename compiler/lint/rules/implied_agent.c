/* Two values of agentId that validate without naming an agent of the roster. */
#include "compiler/lint/lint.h"
#include "stdlib/artifact/ids.h"

void lint_implied_agent(struct lint *lint)
{
    const struct agent *unlisted = lint_agent(lint, STR(MAIN_AGENT));
    bool main_is_implied = unlisted && !unlisted->node && lint->program->agents.count > 1;
    LINT_EACH (node, lint, "bindings.*.agentId") {
        if (main_is_implied && str_is(ast_str(node), MAIN_AGENT))
            lint_report(lint, node,
                        "the roster has no 'main', so this goes to an agent with default settings");
        else if (unlisted && ast_is(node, AST_STRING) && !id_trim(ast_str(node)).len)
            lint_report(lint, node, "agentId is blank, so this binding chooses the fallback: %s",
                        lint_agent_name(lint, lint->program->fallback.agent));
    }
}
