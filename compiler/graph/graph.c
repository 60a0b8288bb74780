#include "compiler/graph/graph.h"

#include "compiler/analysis/reach.h"
#include "compiler/output/describe.h"
#include "stdlib/prelude/tools.h"

#include <stdlib.h>

enum { MATCHES_SHOWN = 4, MATCH_CHARS = 60, LINE_BYTES = 48 };

/* Channels take these from the start, and memories from the end. */
static const char *const colors[] = {"#2563eb", "#0f8a6c", "#c2570c", "#9333ea", "#be185d",
                                     "#0e7490", "#5b7f0d", "#8a5a2b", "#475569"};

/* Who gets in by a binding. */
struct audience {
    unsigned kinds; /* a bit for each enum sender_kind */
    bool is_unknown;
};

struct builder {
    struct arena *arena;
    const struct program *program;
    struct graph *graph;
    struct map channels;
    struct map memories;
    struct map teams;
    struct map entries; /* by agent, channel and audience */
};

static struct graph_hub *hub_named(struct builder *builder, struct graph_hubs *hubs,
                                   struct map *known, struct str name)
{
    struct graph_hub *hub = map_get(known, name);
    if (!hub) {
        hub = ARENA_NEW(builder->arena, struct graph_hub);
        size_t turn = hubs->count % COUNT_OF(colors);
        const char *color =
            colors[known == &builder->channels ? turn : COUNT_OF(colors) - 1 - turn];
        *hub = (struct graph_hub){arena_copy(builder->arena, name), hubs->count, .color = color};
        map_put(known, hub->name, hub);
        *VEC_PUSH(builder->arena, hubs) = hub;
    }
    return hub;
}

static void describe_sandbox(struct arena *arena, const struct manifest *manifest,
                             struct graph_agent *agent)
{
    const struct sandbox *sandbox = &manifest->sandbox;
    bool is_off = sandbox->mode == SANDBOX_OFF || sandbox->runtime == RUNTIME_NONE;
    for (unsigned id = 0; id < TOOL_COUNT && (is_off || sandbox->mode == SANDBOX_NON_MAIN); id++)
        agent->has_host_shell |= builtin_tools[id].traits & NEEDS_SHELL &&
                                 strs_contain(&manifest->main_tools, builtin_tools[id].name);
    strs_push(arena, &agent->notes,
              is_off
                  ? STR("no sandbox")
                  : arena_printf(arena, "%s sandbox%s%s", sandbox_runtime_names[sandbox->runtime],
                                 sandbox->network ? " with network" : "",
                                 sandbox->mode == SANDBOX_ALL ? "" : ", but for main"));
    if (!is_off && sandbox->shared.len)
        strs_push(arena, &agent->notes, arena_printf(arena, "works in %s", sandbox->shared.ptr));
}

static void add_agent(struct builder *builder, const struct agent *source)
{
    struct arena *arena = builder->arena;
    struct graph *graph = builder->graph;
    const struct manifest *manifest = &source->manifest;
    const struct model *model = &manifest->models.items[0];
    struct graph_agent agent = {
        .id = manifest->id,
        .model = arena_printf(arena, "%.*s/%.*s", STR_ARG(model->provider), STR_ARG(model->id)),
    };
    if (source->number == builder->program->fallback.agent)
        strs_push(arena, &agent.notes, STR("default"));
    describe_sandbox(arena, manifest, &agent);
    if (manifest->cron.count)
        strs_push(arena, &agent.notes,
                  arena_printf(arena, "%u cron job%s", manifest->cron.count,
                               manifest->cron.count == 1 ? "" : "s"));

    AUTO(map_release) struct map everywhere = {0};
    VEC_EACH (tool, &manifest->tools) {
        map_put(&everywhere, *tool, tool);
        strs_push(arena, &agent.tools, *tool);
    }
    VEC_EACH (tool, &manifest->main_tools) {
        if (!map_get(&everywhere, *tool))
            strs_push(arena, &agent.tools, arena_printf(arena, "%.*s (main)", STR_ARG(*tool)));
    }
    VEC_EACH (grant, &manifest->memory.shared)
        *VEC_PUSH(arena, &agent.grants) = (struct graph_grant){
            hub_named(builder, &graph->memories, &builder->memories, grant->name),
            .write = grant->write};
    *VEC_PUSH(arena, &graph->agents) = agent;
}

static void join_team(struct builder *builder, uint32_t agent, struct str name, bool gives_work,
                      const char *role)
{
    struct graph *graph = builder->graph;
    struct graph_hub *hub = hub_named(builder, &graph->memories, &builder->teams, name);
    hub->is_team = true;
    *VEC_PUSH(builder->arena, &graph->agents.items[agent].grants) =
        (struct graph_grant){hub, gives_work, role};
}

static void add_spawn_list(struct builder *builder, const struct map *agents,
                           const struct agent *parent)
{
    const struct manifest *manifest = &parent->manifest;
    const struct strs *list = team_spawn_list(&builder->program->settings.team, manifest);
    if (!list->count || !team_has_tool(manifest, "sessions_spawn"))
        return;
    struct str name = manifest->teamwork.has_spawn_list
                          ? arena_printf(builder->arena, "sub-agents of %s", manifest->id.ptr)
                          : STR("sub-agents");
    bool is_drawn = map_get(&builder->teams, name);
    if (!is_drawn && strs_contain(list, STR(TEAM_ANYONE))) {
        join_team(builder, parent->number, STR("any agent"), true, "starts");
        return;
    }
    join_team(builder, parent->number, name, true, "starts");
    for (size_t i = 0; !is_drawn && i < list->count; i++) {
        const struct agent *child = map_get(agents, list->items[i]);
        if (child)
            join_team(builder, child->number, name, false, "is started");
    }
}

/* A group is drawn as one hub, since a line for each pair would grow with its square. */
static void add_teams(struct builder *builder)
{
    const struct program *program = builder->program;
    AUTO(map_release) struct map agents = {0};
    VEC_EACH (agent, &program->agents) {
        const struct manifest *manifest = &(*agent)->manifest;
        map_put(&agents, manifest->id, *agent);
        bool asks = team_is_open_to(manifest) && team_has_tool(manifest, "sessions_send");
        if (manifest->teamwork.paired && program->settings.team.paired.count > 1)
            join_team(builder, (*agent)->number, STR("paired agents"), asks,
                      asks ? "asks and answers" : "answers");
    }
    VEC_EACH (agent, &program->agents)
        add_spawn_list(builder, &agents, *agent);
}

static struct str describe_audience(struct arena *arena, struct audience audience, bool trusted)
{
    static const char *const names[SENDER_KIND_COUNT] = {
        [SENDER_STRANGER] = "anyone",
        [SENDER_PAIRED] = "paired senders",
        [SENDER_LISTED] = "listed senders",
        [SENDER_MEMBER] = "members",
        [SENDER_OPERATOR] = "the token's holder",
    };
    struct strs parts = {0};
    unsigned kinds =
        audience.kinds & 1U << SENDER_STRANGER ? 1U << SENDER_STRANGER : audience.kinds;
    for (unsigned kind = 0; kind < SENDER_KIND_COUNT; kind++) {
        if (kinds & 1U << kind)
            strs_push(arena, &parts, str_from(names[kind]));
    }
    if (!kinds)
        return audience.is_unknown ? STR("senders not worked out") : STR("no admitted message");
    if (trusted)
        strs_push(arena, &parts, STR("trusted"));
    return strs_join(arena, &parts, STR(", "));
}

static struct graph_agent *agent_of(struct builder *builder, uint32_t number)
{
    struct graph *graph = builder->graph;
    uint32_t count = builder->program->agents.count;
    if (number == NO_AGENT && graph->agents.count == count)
        *VEC_PUSH(builder->arena, &graph->agents) =
            (struct graph_agent){.id = STR("nobody answers"), .is_nobody = true};
    return &graph->agents.items[size_min(number, count)];
}

static void add_binding(struct builder *builder, const struct binding *binding, struct str channel,
                        struct audience audience)
{
    struct arena *arena = builder->arena;
    const struct graph_hub *hub =
        hub_named(builder, &builder->graph->channels, &builder->channels, channel);
    struct str senders = describe_audience(arena, audience, binding->trusted);
    struct str key = arena_printf(arena, "%u %u %s", binding->agent, hub->number, senders.ptr);
    struct graph_entry *entry = map_get(&builder->entries, key);
    if (!entry) {
        entry = ARENA_NEW(arena, struct graph_entry);
        *entry = (struct graph_entry){
            .channel = hub,
            .senders = senders,
            .is_unused = !audience.kinds && !audience.is_unknown,
            .is_public = audience.kinds & 1U << SENDER_STRANGER,
        };
        map_put(&builder->entries, key, entry);
        struct graph_agent *agent = agent_of(builder, binding->agent);
        *VEC_PUSH(arena, &agent->entries) = entry;
    }
    if (entry->count++ >= MATCHES_SHOWN)
        return;
    struct str match = binding == &builder->program->fallback
                           ? STR("all that is not bound")
                           : describe_match(arena, &binding->match);
    struct str shown = utf8_first_chars(match, MATCH_CHARS);
    strs_push(arena, &entry->matches,
              arena_printf(arena, "%.*s%s", STR_ARG(shown), shown.len < match.len ? "..." : ""));
}

static void add_bindings(struct builder *builder)
{
    const struct program *program = builder->program;
    struct graph *graph = builder->graph;
    AUTO(reach_release) struct reach reach = {0};
    bool is_analysed = reach_analyse(&reach, program);
    VEC_EACH (channel, &reach.topology.channels)
        hub_named(builder, &graph->channels, &builder->channels, (*channel)->name);

    struct audience *of_rows =
        ARENA_ARRAY(builder->arena, struct audience, program->bindings.count);
    struct audience *of_channels =
        ARENA_ARRAY(builder->arena, struct audience, graph->channels.count);
    VEC_EACH (each, &reach.paths) {
        const struct reach_path *path = *each;
        const struct graph_hub *hub = map_get(&builder->channels, path->channel->name);
        struct audience *audience = path->binding == &program->fallback
                                        ? &of_channels[hub->number]
                                        : &of_rows[path->binding - program->bindings.items];
        audience->kinds |= 1U << path->kind;
    }
    for (uint32_t row = 0; row < program->bindings.count; row++) {
        const struct binding *binding = &program->bindings.items[row];
        of_rows[row].is_unknown = !is_analysed || reach.verdicts[row] == REACH_UNKNOWN;
        add_binding(builder, binding, binding->match.channel, of_rows[row]);
    }
    for (uint32_t i = 0; i < reach.topology.channels.count; i++) {
        if (of_channels[i].kinds)
            add_binding(builder, &program->fallback, graph->channels.items[i]->name,
                        of_channels[i]);
    }
}

static uint32_t first_channel(const struct graph_agent *agent)
{
    return agent->entries.count ? agent->entries.items[0]->channel->number : UINT32_MAX;
}

static int compare_agents(const void *left, const void *right)
{
    const struct graph_agent *a = left;
    const struct graph_agent *b = right;
    if (first_channel(a) != first_channel(b))
        return first_channel(a) < first_channel(b) ? -1 : 1;
    return strverscmp(a->id.ptr, b->id.ptr);
}

const struct graph *graph_build(struct arena *arena, const struct program *program)
{
    struct graph *graph = ARENA_NEW(arena, struct graph);
    struct builder builder = {.arena = arena, .program = program, .graph = graph};
    graph->title = program->config->sources.files.items[0]->path;
    VEC_EACH (agent, &program->agents)
        add_agent(&builder, *agent);
    add_teams(&builder);
    add_bindings(&builder);
    VEC_EACH (agent, &graph->agents) {
        VEC_EACH (entry, &agent->entries) {
            if ((*entry)->count > MATCHES_SHOWN)
                strs_push(arena, &(*entry)->matches,
                          arena_printf(arena, "and %u more", (*entry)->count - MATCHES_SHOWN));
        }
    }
    if (graph->agents.count)
        qsort(graph->agents.items, graph->agents.count, sizeof *graph->agents.items,
              compare_agents);
    map_release(&builder.channels);
    map_release(&builder.memories);
    map_release(&builder.teams);
    map_release(&builder.entries);
    return graph;
}

struct strs graph_agent_lines(struct arena *arena, const struct graph_agent *agent)
{
    struct strs lines = {0};
    if (agent->is_nobody)
        return lines;
    strs_push(arena, &lines, agent->model);
    strs_push(arena, &lines, strs_join(arena, &agent->notes, STR(", ")));
    AUTO(buf_release) struct buf line = {0};
    buf_add(&line, agent->tools.count ? STR("tools:") : STR("no tools"));
    VEC_EACH (tool, &agent->tools) {
        buf_add(&line, tool == agent->tools.items ? STR("") : STR(","));
        if (line.len + tool->len > LINE_BYTES) {
            strs_push(arena, &lines, arena_copy(arena, buf_str(&line)));
            buf_truncate(&line, 0);
        }
        buf_printf(&line, "%s%.*s", line.len ? " " : "", STR_ARG(*tool));
    }
    strs_push(arena, &lines, arena_copy(arena, buf_str(&line)));
    return lines;
}
