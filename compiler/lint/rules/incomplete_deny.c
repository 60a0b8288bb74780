/* A deny list that takes write and edit, and forgets the third tool that changes files. */
#include "compiler/lint/tool_entries.h"

enum { WRITE_AND_EDIT = 1 << TOOL_WRITE | 1 << TOOL_EDIT };

static bool denies_writing(struct lint *lint, const struct ast *list)
{
    return ast_count(list) && (tool_entries_reach(lint, list) & WRITE_AND_EDIT) == WRITE_AND_EDIT;
}

void lint_incomplete_deny(struct lint *lint)
{
    struct ast *global = ast_at(lint->root, "tools.deny");
    if (!denies_writing(lint, global))
        global = NULL;
    VEC_EACH (agent, &lint->program->agents) {
        struct ast *own = ast_at((*agent)->node, "tools.deny");
        struct ast *list = denies_writing(lint, own) ? own : global;
        if (list && strs_contain(&(*agent)->manifest.main_tools, STR("apply_patch")))
            lint_report(lint, list,
                        "write and edit are denied, but %s can still change files with apply_patch",
                        lint_agent_name(lint, (*agent)->number));
    }
}
