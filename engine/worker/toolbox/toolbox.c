#include "engine/worker/toolbox/toolbox.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/tools/mask.h"
#include "engine/tools/mcp/source.h"
#include "engine/tools/skills/catalog.h"
#include "engine/tools/skills/script.h"

/* How long, once in a worker's life, turns wait for a source's first list. */
enum { PATIENCE_MS = 5000 };

/* One name in the manifest's lists of tools. */
struct grant {
    struct str name;
    bool in_main_session;
    bool in_other_sessions;
    struct tool_source *source;
    int64_t awaited_until_ms; /* 0 before a turn has needed it */
    LIST_HEAD(, toolbox_wait) waits;
};

struct toolbox {
    struct tool_host *host;
    struct str main_session;
    VEC(struct grant) grants;
    struct strs credentials;
    struct skill_catalog *skills;
    bool reported_excess;
};

bool toolbox_lacks(const struct manifest *manifest, struct str name)
{
    VEC_EACH (skill, &manifest->skills) {
        if (str_eq(skill->name, name))
            return false;
    }
    return !tool_find_built_in(name) && !str_ends_with(name, STR(MCP_TOOLS_SUFFIX));
}

static bool is_granted(const struct manifest *manifest, struct str name)
{
    return strs_contain(&manifest->main_tools, name) || strs_contain(&manifest->tools, name);
}

static void add_source(struct toolbox *toolbox, struct str name, struct tool_source *source)
{
    const struct manifest *manifest = &toolbox->host->launch->manifest;
    *VEC_PUSH(toolbox->host->arena, &toolbox->grants) =
        (struct grant){name, strs_contain(&manifest->main_tools, name),
                       strs_contain(&manifest->tools, name), .source = source};
}

static void add_tool(struct toolbox *toolbox, struct str name, const struct tool *tool)
{
    struct tool_host *host = toolbox->host;
    if (!is_granted(&host->launch->manifest, name))
        return;
    const char *reason = tool->unavailable ? tool->unavailable(host) : NULL;
    if (reason) {
        log_warning("tool not offered", LOG_STR("agent", host->launch->manifest.id),
                    LOG_STR("tool", name), LOG_TEXT("reason", reason));
        return;
    }
    struct tool_source *source = ARENA_NEW(host->arena, struct tool_source);
    *VEC_PUSH(host->arena, &source->tools) = tool;
    add_source(toolbox, name, source);
}

struct toolbox *toolbox_open(struct tool_host *host)
{
    const struct manifest *manifest = &host->launch->manifest;
    struct arena *arena = host->arena;
    struct toolbox *toolbox = ARENA_NEW(arena, struct toolbox);
    toolbox->host = host;
    toolbox->main_session = arena_printf(arena, "agent:%s:main", manifest->id.ptr);
    toolbox->skills = skill_catalog_new(host);
    mask_credentials(&toolbox->credentials, arena, manifest, host->secrets);
    for (const struct tool *const *tool = built_in_tools; *tool; tool++)
        add_tool(toolbox, (*tool)->spec->name, *tool);
    for (uint32_t i = 0; i < manifest->skills.count; i++)
        add_tool(toolbox, manifest->skills.items[i].name, script_tool_new(host, i));
    for (uint32_t i = 0; i < manifest->mcp_servers.count; i++) {
        struct str server = manifest->mcp_servers.items[i].name;
        add_source(toolbox, arena_printf(arena, "%s" MCP_TOOLS_SUFFIX, server.ptr),
                   mcp_source_new(host, i));
    }
    return toolbox;
}

/* model is NULL before one is chosen. */
static bool may_use(const struct toolbox *toolbox, const struct grant *grant,
                    const struct turn_request *turn, const struct model *model)
{
    bool in_main = str_eq(turn->session, toolbox->main_session);
    return (in_main ? grant->in_main_session : grant->in_other_sessions) &&
           !strs_contain(&turn->withheld_tools, grant->name) &&
           !(model && strs_contain(&model->withheld_tools, grant->name));
}

bool toolbox_wait_cancel(struct toolbox_wait *wait)
{
    if (!wait->grant)
        return false;
    LIST_REMOVE(wait, link);
    timer_release(&wait->timer);
    wait->grant = NULL;
    return true;
}

static void on_wait_over(void *context)
{
    struct toolbox_wait *wait = context;
    toolbox_wait_cancel(wait);
    wait->wake(wait);
}

bool toolbox_ready(struct toolbox *toolbox, const struct turn_request *turn,
                   struct toolbox_wait *wait)
{
    int64_t now = clock_steady_ms();
    VEC_EACH (grant, &toolbox->grants) {
        if (!grant->source->refresh || !may_use(toolbox, grant, turn, NULL))
            continue;
        if (!grant->awaited_until_ms)
            grant->awaited_until_ms = now + PATIENCE_MS;
        grant->source->refresh(grant->source);
        if (now < grant->awaited_until_ms)
            wait->grant = grant;
    }
    if (!wait->grant)
        return true;
    LIST_INSERT_HEAD(&wait->grant->waits, wait, link);
    timer_init(&wait->timer, toolbox->host->loop, on_wait_over, wait);
    timer_start(&wait->timer, wait->grant->awaited_until_ms - now);
    return false;
}

void toolbox_settle(struct toolbox *toolbox, const struct tool_source *source)
{
    VEC_EACH (grant, &toolbox->grants) {
        if (grant->source != source)
            continue;
        grant->awaited_until_ms = clock_steady_ms();
        for (struct toolbox_wait *wait = LIST_FIRST(&grant->waits); wait;
             wait = LIST_NEXT(wait, link))
            timer_start(&wait->timer, 0);
    }
}

static bool is_offered(const struct tool_specs *offered, struct str name)
{
    VEC_EACH (spec, offered) {
        if (str_eq(spec->name, name))
            return true;
    }
    return false;
}

struct tool_specs toolbox_offer(struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct arena *arena)
{
    struct tool_specs offered = {0};
    VEC_EACH (grant, &toolbox->grants) {
        if (!may_use(toolbox, grant, turn, model))
            continue;
        VEC_EACH (tool, &grant->source->tools) {
            if (!is_offered(&offered, (*tool)->spec->name))
                *VEC_PUSH(arena, &offered) = *(*tool)->spec;
        }
    }
    if (offered.count > TOOLS_MAX_OFFERED && !toolbox->reported_excess) {
        toolbox->reported_excess = true;
        log_warning("too many tools; the last are not offered",
                    LOG_STR("agent", toolbox->host->launch->manifest.id),
                    LOG_INT("most", TOOLS_MAX_OFFERED));
    }
    offered.count = (uint32_t)size_min(offered.count, TOOLS_MAX_OFFERED);
    return offered;
}

const struct tool *toolbox_find(const struct toolbox *toolbox, const struct turn_request *turn,
                                const struct model *model, struct str name)
{
    VEC_EACH (grant, &toolbox->grants) {
        VEC_EACH (tool, &grant->source->tools) {
            if (str_eq((*tool)->spec->name, name) && may_use(toolbox, grant, turn, model))
                return *tool;
        }
    }
    return NULL;
}

void toolbox_write_skills(struct toolbox *toolbox, const struct turn_request *turn,
                          const struct model *model, struct buf *out)
{
    if (toolbox_find(toolbox, turn, model, read_spec.name))
        skill_catalog_write(toolbox->skills, turn, out);
}

void toolbox_hide(struct toolbox *toolbox, struct str secret)
{
    mask_key(&toolbox->credentials, toolbox->host->arena, secret);
}

struct str toolbox_mask(const struct toolbox *toolbox, struct arena *arena, struct str text)
{
    return mask_apply(&toolbox->credentials, arena, text);
}
