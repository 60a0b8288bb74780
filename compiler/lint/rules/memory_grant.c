/* Shared memory whose lists and tools disagree. */
#include "compiler/lint/lint.h"

static void check_usable(struct lint *lint, const struct ast *node, struct str id, struct str tool)
{
    const struct agent *agent = lint_agent(lint, id);
    if (agent && !strs_contain(&agent->manifest.main_tools, tool))
        lint_report(lint, node, "%s cannot use this grant: it does not have %s",
                    lint_agent_name(lint, agent->number), tool.ptr);
}

static void check_namespace(struct lint *lint, const struct ast *space)
{
    AUTO(map_release) struct map members = {0};
    struct ast *list = ast_get(space, "agents");
    bool has_writer = false;
    AST_EACH (item, list) {
        const struct agent *agent = lint_agent(lint, ast_str(item));
        if (agent)
            map_put(&members, agent->manifest.id, item);
        check_usable(lint, item, ast_str(item), STR("memory_search"));
    }
    AST_EACH (permission, ast_get(space, "permissions")) {
        const struct agent *agent = lint_agent(lint, ast_key(permission));
        bool writes = str_is(ast_str(permission), "read_write");
        has_writer |= writes;
        if (agent && list && !map_get(&members, agent->manifest.id))
            lint_also(lint,
                      lint_report(lint, permission,
                                  "%s gets access, although 'agents' leaves it out",
                                  lint_agent_name(lint, agent->number)),
                      list, "the members are listed here");
        if (writes || !list)
            check_usable(lint, permission, ast_key(permission),
                         writes ? STR("memory_store") : STR("memory_search"));
    }
    struct ast *name = ast_get(space, "shared_namespace");
    if (name && !has_writer)
        lint_report(lint, name, "no agent may write to %s, so nothing new gets into it",
                    lint_quote(lint, name));
}

void lint_memory_grant(struct lint *lint)
{
    LINT_EACH (space, lint, "memory memory.shared.*")
        check_namespace(lint, space);
}
