#include "engine/tools/toolbox.h"

#include "engine/core/log.h"

static const struct tool *const built_in[] = {
#define TOOL(name) &name##_tool,
#include "engine/tools/tools.def"
#undef TOOL
    NULL,
};

struct granted_tool {
    const struct tool *tool;
    bool in_main_session;
    bool in_other_sessions;
};

struct toolbox {
    struct str main_session;
    VEC(struct granted_tool) granted;
};

bool toolbox_provides(struct str name)
{
    for (const struct tool *const *tool = built_in; *tool; tool++) {
        if (str_eq((*tool)->spec.name, name))
            return true;
    }
    return false;
}

static void add_if_granted(struct toolbox *toolbox, struct worker *worker, const struct tool *tool)
{
    const struct manifest *manifest = &worker->launch.manifest;
    struct granted_tool grant = {tool, strs_contain(&manifest->main_tools, tool->spec.name),
                                 strs_contain(&manifest->tools, tool->spec.name)};
    if (!grant.in_main_session && !grant.in_other_sessions)
        return;
    const char *reason = tool->unavailable ? tool->unavailable(worker) : NULL;
    if (reason)
        log_warning("tool not offered", LOG_STR("agent", manifest->id),
                    LOG_STR("tool", tool->spec.name), LOG_TEXT("reason", reason));
    else
        *VEC_PUSH(&worker->arena, &toolbox->granted) = grant;
}

struct toolbox *toolbox_open(struct worker *worker)
{
    struct toolbox *toolbox = ARENA_NEW(&worker->arena, struct toolbox);
    toolbox->main_session =
        arena_printf(&worker->arena, "agent:%s:main", worker->launch.manifest.id.ptr);
    for (const struct tool *const *tool = built_in; *tool; tool++)
        add_if_granted(toolbox, worker, *tool);
    return toolbox;
}

static bool may_use(const struct toolbox *toolbox, const struct granted_tool *grant,
                    const struct turn_request *turn, const struct model *model)
{
    struct str name = grant->tool->spec.name;
    bool in_main = str_eq(turn->session, toolbox->main_session);
    return (in_main ? grant->in_main_session : grant->in_other_sessions) &&
           !strs_contain(&turn->withheld_tools, name) &&
           !strs_contain(&model->withheld_tools, name);
}

struct tool_specs toolbox_offer(const struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct arena *arena)
{
    struct tool_specs offered = {0};
    VEC_EACH (grant, &toolbox->granted) {
        if (may_use(toolbox, grant, turn, model))
            *VEC_PUSH(arena, &offered) = grant->tool->spec;
    }
    return offered;
}

const struct tool *toolbox_find(const struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct str name)
{
    VEC_EACH (grant, &toolbox->granted) {
        if (str_eq(grant->tool->spec.name, name) && may_use(toolbox, grant, turn, model))
            return grant->tool;
    }
    return NULL;
}
