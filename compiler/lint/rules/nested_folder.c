/* A workspace or a state folder that lies in another. */
#include "compiler/lint/folders.h"

static const char *kind_of(const struct folder *folder)
{
    return folder->is_state ? "state" : "workspace";
}

/* An agent may keep its workspace in its own state folder. Equal workspaces have their own rule. */
static bool is_mistake(const struct folder *inner, const struct folder *outer)
{
    if (inner->agent == outer->agent)
        return inner->is_state && !outer->is_state;
    return !str_eq(inner->path, outer->path) || inner->is_state != outer->is_state;
}

static void check_folder(struct lint *lint, const struct map *by_path, struct folder inner)
{
    struct str path = inner.path;
    const struct folder *outer = NULL;
    do {
        outer = map_get(by_path, path);
    } while (!(outer && is_mistake(&inner, outer)) && folder_go_up(&path));
    if (!outer || !is_mistake(&inner, outer) || (!inner.node && !outer->node))
        return;
    struct diag *diag = lint_report(lint, inner.node ? inner.node : outer->node,
                                    "the %s of %s lies in the %s of %s%s", kind_of(&inner),
                                    lint_agent_name(lint, inner.agent->number), kind_of(outer),
                                    lint_agent_name(lint, outer->agent->number),
                                    outer->is_state ? "" : ", whose file tools can reach it");
    if (inner.node)
        lint_also(lint, diag, outer->node, "the outer folder comes from here");
}

void lint_nested_folder(struct lint *lint)
{
    AUTO(map_release) struct map by_path = {0};
    folders_index(lint, &by_path);
    VEC_EACH (agent, &lint->program->agents) {
        check_folder(lint, &by_path, folder_of(lint, *agent, false));
        check_folder(lint, &by_path, folder_of(lint, *agent, true));
    }
}
