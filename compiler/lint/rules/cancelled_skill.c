/* Skills that an agent lists and does not get. */
#include "compiler/lint/lint.h"

static void check_scripts(struct lint *lint, const struct agent *agent)
{
    AUTO(map_release) struct map offered = {0};
    if (!agent->manifest.skills.count || agent->manifest.sandbox.runtime == RUNTIME_UNSUPPORTED)
        return;
    VEC_EACH (name, &agent->manifest.main_tools)
        map_put(&offered, *name, name);
    AST_EACH (skill, ast_get(agent->node, "skills")) {
        struct ast *name = ast_get(skill, "name");
        if (ast_is(name, AST_STRING) && !map_get(&offered, ast_str(name)))
            lint_report(lint, name, "%s is not offered to %s: a deny list matches it",
                        lint_quote(lint, name), lint_agent_name(lint, agent->number));
    }
}

void lint_cancelled_skill(struct lint *lint)
{
    LINT_EACH (name, lint, "@scope.skills.*") {
        struct ast *entry = ast_find(ast_at(lint->root, "skills.entries"), ast_str(name));
        if (!ast_bool(ast_get(entry, "enabled"), true))
            lint_also(lint,
                      lint_report(lint, name, "the skill %s is listed here, but switched off",
                                  lint_quote(lint, name)),
                      ast_get(entry, "enabled"), "it is switched off here");
    }
    VEC_EACH (agent, &lint->program->agents)
        check_scripts(lint, *agent);
}
