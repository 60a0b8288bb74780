#include "compiler/analysis/delegation.h"

#include "stdlib/artifact/admission.h"

/* Steps that may be tried: so many, and so many more for each agent. */
enum { SHARED_STEPS = 100000, STEPS_PER_AGENT = 32 };

struct search {
    struct reach *reach;
    const struct program *program;
    const struct team *team;
    struct arena *arena;
    struct map agents; /* by id */
    struct map seen;   /* see is_new() */
    uint64_t steps_left;
};

/* All of a path that decides what it can do in the next agent. */
static struct str class_of(struct search *search, const struct reach_path *path)
{
    struct arena *arena = search->arena;
    return arena_printf(arena, "%s %u %u %u %u %s|%s", path->channel->name.ptr, path->kind,
                        path->trusted, path->hops, path->spawns,
                        strs_join(arena, &path->withheld_by_room, STR(" ")).ptr,
                        strs_join(arena, &path->withheld_by_sender, STR(" ")).ptr);
}

/* Whether no path of this class has yet taken this tool to this agent, or list of agents. */
static bool is_new(struct search *search, const struct reach_path *step, struct str class,
                   const void *target)
{
    struct str key =
        ARENA_CONCAT(search->arena, BYTES_OF(target), str_from(step->through), STR(" "), class);
    bool is_first = !map_get(&search->seen, key);
    map_put(&search->seen, key, search);
    return is_first;
}

static void withhold(struct search *search, struct strs *withheld, struct str tool)
{
    if (!strs_contain(withheld, tool))
        strs_push(search->arena, withheld, tool);
}

/* As engine/gateway/services/team/delegate.c does it. */
static struct strs withheld_after(struct search *search, const struct reach_path *path)
{
    struct strs withheld = {0};
    VEC_EACH (tool, &path->via->withheld_by_sender)
        withhold(search, &withheld, *tool);
    if (!path->trusted) {
        struct strs own =
            admission_sender_withheld(search->reach->topology.artifact, path->agent->number,
                                      &(struct route_input){0}, &(struct sender){0});
        VEC_EACH (tool, &own)
            withhold(search, &withheld, *tool);
    }
    VEC_EACH (tool, &path->agent->manifest.tools) {
        if (path->spawns > path->via->spawns &&
            team_denies_subagent(search->team, path->spawns, *tool))
            withhold(search, &withheld, *tool);
    }
    return withheld;
}

static void step_to(struct search *search, const struct reach_path *step, struct str class,
                    const struct agent *agent)
{
    if (!agent || !is_new(search, step, class, agent))
        return;
    struct reach_path *path = ARENA_NEW(search->arena, struct reach_path);
    *path = *step;
    path->agent = agent;
    path->sandboxed = agent->manifest.sandbox.mode != SANDBOX_OFF;
    path->withheld_by_sender = withheld_after(search, path);
    *VEC_PUSH(search->arena, &search->reach->delegated) = path;
}

/* A list that many agents share is walked once, which keeps the search linear. */
static void step_to_all(struct search *search, const struct reach_path *step, struct str class,
                        const struct strs *ids)
{
    if (!ids->count || !is_new(search, step, class, ids))
        return;
    bool is_all = strs_contain(ids, STR(TEAM_ANYONE));
    if (is_all && !is_new(search, step, class, search->program))
        return;
    size_t count = is_all ? search->program->agents.count : ids->count;
    if (count > search->steps_left) {
        search->reach->incomplete = true;
        return;
    }
    search->steps_left -= count;
    for (size_t i = 0; i < count; i++)
        step_to(search, step, class,
                is_all ? search->program->agents.items[i]
                       : map_get(&search->agents, ids->items[i]));
}

static void go_on_from(struct search *search, const struct reach_path *path)
{
    /* OpenClaw lets a sandboxed session reach nothing outside a sandbox. */
    if (!path->agent || path->hops >= search->program->settings.limits.handoff_depth ||
        (path->sandboxed && search->program->config->target != TARGET_ENGINE))
        return;
    const struct manifest *manifest = &path->agent->manifest;
    const struct strs *spawnable = team_spawn_list(search->team, manifest);
    bool sends = team_is_open_to(manifest) && reach_has_tool(path, STR("sessions_send"));
    bool spawns =
        (spawnable->count || path->main_session) && reach_has_tool(path, STR("sessions_spawn"));
    if (!sends && !spawns)
        return;
    struct str class = class_of(search, path);
    struct reach_path step = *path;
    step.via = path;
    step.hops++;
    step.main_session = false;
    step.through = "sessions_send";
    if (sends)
        step_to_all(search, &step, class, &search->team->paired);
    step.through = "sessions_spawn";
    step.spawns++;
    if (spawns)
        step_to_all(search, &step, class, spawnable);
    if (spawns && path->main_session)
        step_to(search, &step, class, path->agent);
}

void delegation_analyse(struct reach *reach, const struct program *program)
{
    struct search search = {
        .reach = reach,
        .program = program,
        .team = &program->settings.team,
        .arena = &reach->topology.arena,
        .steps_left = SHARED_STEPS + (uint64_t)STEPS_PER_AGENT * program->agents.count,
    };
    VEC_EACH (agent, &program->agents)
        map_put(&search.agents, (*agent)->manifest.id, *agent);
    VEC_EACH (path, &reach->paths)
        go_on_from(&search, *path);
    for (size_t i = 0; i < reach->delegated.count; i++)
        go_on_from(&search, reach->delegated.items[i]);
    map_release(&search.agents);
    map_release(&search.seen);
}

struct str delegation_describe(struct arena *arena, const struct reach_path *path)
{
    struct str text = arena_printf(arena, "agent '%s'", path->agent->manifest.id.ptr);
    for (; path->via; path = path->via)
        text = arena_printf(arena, "agent '%s' -> %s -> %s", path->via->agent->manifest.id.ptr,
                            path->through, text.ptr);
    return text;
}
