/* Two agents with one workspace. */
#include "compiler/lint/folders.h"

void lint_shared_workspace(struct lint *lint)
{
    AUTO(map_release) struct map by_path = {0};
    folders_index(lint, &by_path);
    VEC_EACH (agent, &lint->program->agents) {
        struct folder own = folder_of(lint, *agent, false);
        const struct folder *first = map_get(&by_path, own.path);
        if (first->agent == *agent)
            continue;
        struct diag *diag = lint_report(
            lint, own.node ? own.node : first->node,
            "%s and %s have the same workspace, so they share their files, prompts and MEMORY.md",
            lint_agent_name(lint, first->agent->number), lint_agent_name(lint, (*agent)->number));
        if (own.node)
            lint_also(lint, diag, first->node, "the other is here");
    }
}
